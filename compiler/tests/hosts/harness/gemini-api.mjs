// Google's Gemini API, and Gemini CLI's tools.

import { serverSentEvents } from "./sse.mjs";

export const geminiApi = {
  endpoint: /:(streamGenerateContent|generateContent)/,
  denial: /^Tool execution blocked/,
  overflow: 600_000,

  items: (body) => [
    { role: "system", text: (body.systemInstruction?.parts ?? []).map(({ text }) => text).join("\n") },
    ...body.contents.flatMap(({ role, parts }) => parts.map((part) => item(role, part))),
  ],

  tools: (body) => (body.tools ?? []).flatMap((tool) => tool.functionDeclarations?.map(({ name }) => name) ?? Object.keys(tool)),

  refusal: (code, message) => {
    const status = { 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED" }[code] ?? "INVALID_ARGUMENT";
    return { error: { code, message, status } };
  },

  wantsSummary: (items) => items[0].text.includes("<state_snapshot>"),

  // Headless, `/compress` starts the compression and is also sent on as a prompt.
  echoesCompact: (items) => items.at(-1).text === "/compress",

  summary: (text) => `<state_snapshot>${text}</state_snapshot>`,

  reply({ calls, text, tokens, subagent, cut }, url) {
    let parts = calls.map((call) => {
      const [name, args] = toolUse(call);
      return { functionCall: { id: call.id, name, args } };
    });
    // A subagent ends with a call, where the main agent ends with text.
    if (text) parts = [subagent ? { functionCall: { name: "complete_task", args: { result: { response: text } } } } : { text }];
    const response = {
      candidates: [{ content: { role: "model", parts }, finishReason: cut ? "MAX_TOKENS" : "STOP" }],
      usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 10, totalTokenCount: tokens + 10 },
    };
    return url.includes(":stream") ? serverSentEvents([response]) : { type: "application/json", body: JSON.stringify(response) };
  },
};

function item(role, { text = "", functionResponse }) {
  if (!functionResponse) return { role, text };
  const { id, response } = functionResponse;
  // The host may put the tool's name in front of the id.
  return { role: "result", id: id?.split("__").at(-1), text: Object.values(response).join("\n") };
}

function toolUse(call) {
  switch (call.kind) {
    case "shell":
      return ["run_shell_command", { command: call.command, ...call.extra }];
    case "read":
      return ["read_file", { file_path: call.path }];
    case "write":
      return ["write_file", { file_path: call.path, content: call.content }];
    case "edit":
      return ["replace", { file_path: call.path, old_string: call.before, new_string: call.after, instruction: "Edit it." }];
    case "subagent":
      return ["invoke_agent", { agent_name: "generalist", prompt: call.brief, ...call.extra }];
    default:
      return [call.name, call.input];
  }
}
