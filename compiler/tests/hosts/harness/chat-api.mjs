// OpenAI's Chat Completions API, which Copilot CLI and OpenCode both speak.

import { randomUUID } from "node:crypto";
import { serverSentEvents } from "./sse.mjs";

/** A host's dialect. `toolUse(call)` gives the name and input of the host's own tool for a call. */
export const chatApi = ({ toolUse, ...host }) => ({
  endpoint: /\/chat\/completions$/,

  items: (body) => body.messages.map(item),

  summary: (text) => text,

  reply({ calls, text, tokens }) {
    const tool_calls = calls.map((call, index) => {
      const [name, input] = toolUse(call);
      return { index, id: call.id, type: "function", function: { name, arguments: JSON.stringify(input) } };
    });
    const chunk = { id: randomUUID(), object: "chat.completion.chunk", created: 0, model: "mock" };
    const delta = { role: "assistant", content: text, ...(calls.length > 0 && { tool_calls }) };
    const usage = { prompt_tokens: tokens, completion_tokens: 10, total_tokens: tokens + 10 };
    const { type, body } = serverSentEvents([
      { ...chunk, choices: [{ index: 0, delta }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }], usage },
    ]);
    return { type, body: `${body}data: [DONE]\n\n` };
  },

  ...host,
});

function item({ role, content, tool_call_id }) {
  const text = Array.isArray(content) ? content.map((part) => part.text).join("\n") : (content ?? "");
  return { role: { tool: "result", assistant: "model" }[role] ?? role, id: tool_call_id, text };
}
