// OpenAI's Responses API, and Codex's tools.

import { randomUUID } from "node:crypto";
import { serverSentEvents } from "./sse.mjs";

/** In code mode the model calls tools from a script, where it would otherwise call them itself. */
export const codexApi = (codeMode) => ({
  endpoint: /^\/v1\/responses$/,
  denial: /blocked by PreToolUse hook/,
  overflow: 990_000,
  detachesSubagents: true,

  items: (body) => [{ role: "system", text: body.instructions ?? "" }, ...body.input.map(item)],

  tools: (body) => [body, ...body.input].flatMap(({ tools = [] }) => tools).map(({ name, type }) => name ?? type),

  refusal: (status, message) => ({ error: { message } }),

  wantsSummary: (items) => /CONTEXT CHECKPOINT COMPACTION/.test(items.at(-1).text),

  summary: (text) => text,

  reply({ calls, text, tokens, cut }) {
    const id = `resp_${randomUUID()}`;
    const output = calls.map((call) => ({ call_id: call.id, ...toolCall(call, codeMode) }));
    if (text) output.unshift({ type: "message", role: "assistant", content: [{ type: "output_text", text }] });
    const usage = { input_tokens: tokens, output_tokens: 10, total_tokens: tokens + 10 };
    return serverSentEvents([
      { type: "response.created", response: { id } },
      ...output.map((item) => ({ type: "response.output_item.done", item })),
      cut
        ? { type: "response.incomplete", response: { id, usage, incomplete_details: { reason: "max_output_tokens" } } }
        : { type: "response.completed", response: { id, usage } },
    ]);
  },
});

// A brief passes from one agent to another as "encrypted" content, which is whatever the model wrote.
const textOf = (content = []) =>
  typeof content === "string" ? content : content.map((part) => part.text ?? part.encrypted_content).join("\n");

function item({ type, role, call_id, content, output }) {
  if (type?.endsWith("_call_output")) return { role: "result", id: call_id, text: textOf(output) };
  if (type?.endsWith("_call") || role === "assistant") return { role: "model", text: textOf(content) };
  return { role: role ?? "user", text: textOf(content) };
}

function toolCall(call, codeMode) {
  if (call.kind === "subagent") {
    const [namespace, named] = codeMode ? ["collaboration", { task_name: call.id, fork_turns: "none" }] : ["multi_agent_v1", {}];
    const input = { message: call.brief, ...named, ...call.extra };
    return { type: "function_call", namespace, name: "spawn_agent", arguments: JSON.stringify(input) };
  }
  const [name, input] = toolUse(call);
  if (codeMode) return { type: "custom_tool_call", name: "exec", input: `text(await tools.${name}(${JSON.stringify(input)}));` };
  if (typeof input === "string") return { type: "custom_tool_call", name, input };
  return { type: "function_call", name, arguments: JSON.stringify(input) };
}

function toolUse(call) {
  const marked = (mark, text) => text.trimEnd().split("\n").map((line) => mark + line);
  const patch = (...lines) => ["apply_patch", ["*** Begin Patch", ...lines, "*** End Patch"].join("\n")];
  // A login shell would replace the scratch PATH with the system's.
  const command = (cmd, extra) => ["exec_command", { cmd, login: false, ...extra }];
  switch (call.kind) {
    case "shell":
      return command(call.command, call.extra);
    case "read":
      return command(`cat ${call.path}`);
    case "write":
      return patch(`*** Add File: ${call.path}`, ...marked("+", call.content));
    case "edit":
      return patch(`*** Update File: ${call.path}`, "@@", ...marked("-", call.before), ...marked("+", call.after));
    default:
      return [call.name, call.input];
  }
}
