// Anthropic's Messages API, and Claude Code's tools.

import { randomUUID } from "node:crypto";
import path from "node:path";
import { serverSentEvents } from "./sse.mjs";

/** `folder` is where the host starts; its file tools take absolute paths. */
export const claudeApi = (folder) => ({
  endpoint: /^\/v1\/messages(\?|$)/,
  denial: /^PreToolUse:\S+ hook error/,
  overflow: 990_000,

  items: (body) => [
    { role: "system", text: textOf(body.system) },
    ...body.messages.flatMap(({ role, content }) => blocks(content).map((block) => item(role, block))),
  ],

  tools: (body) => (body.tools ?? []).map(({ name }) => name),

  refusal: (status, message) => {
    const type = { 401: "authentication_error", 429: "rate_limit_error" }[status] ?? "invalid_request_error";
    return { type: "error", error: { type, message } };
  },

  wantsSummary: (items) =>
    /create a detailed summary|<summary> block/.test(items.findLast(({ role }) => role === "user").text),

  summary: (text) => `<summary>${text}</summary>`,

  reply({ calls, text, tokens, cut }) {
    const usage = { input_tokens: tokens, output_tokens: 10 };
    const message = { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model: "mock", content: [], usage };
    const content = calls.map((call) => {
      const [name, input] = toolUse(call, folder);
      return [
        { type: "tool_use", id: call.id, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ];
    });
    if (text) content.unshift([{ type: "text", text: "" }, { type: "text_delta", text }]);
    return serverSentEvents([
      { type: "message_start", message },
      ...content.flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: cut ? "max_tokens" : calls.length ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ]);
  },
});

const blocks = (content = []) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const textOf = (content) => blocks(content).map(({ text = "" }) => text).join("\n");

function item(role, block) {
  if (role === "assistant") return { role: "model", text: block.text ?? "" };
  if (block.type === "tool_result") return { role: "result", id: block.tool_use_id, text: textOf(block.content) };
  return { role, text: block.text ?? "" };
}

function toolUse(call, folder) {
  const file_path = call.path && path.resolve(folder, call.path);
  switch (call.kind) {
    case "shell":
      return ["Bash", { command: call.command, ...call.extra }];
    case "read":
      return ["Read", { file_path }];
    case "write":
      return ["Write", { file_path, content: call.content }];
    case "edit":
      return ["Edit", { file_path, old_string: call.before, new_string: call.after }];
    case "subagent": {
      const defaults = { description: "A task", subagent_type: "general-purpose", run_in_background: false };
      return ["Agent", { ...defaults, prompt: call.brief, ...call.extra }];
    }
    default:
      return [call.name, call.input];
  }
}
