// What the model was sent, request by request, in terms that are the same for every host.

import assert from "node:assert/strict";

export class Record {
  /**
   * Every request, in order:
   * - `raw`: the body as sent
   * - `text`: all the text in it, the documents that the host loads at start-up included
   * - `fresh`: only what follows the model's own last message, which is where a delivery shows
   * - `agent`: a subagent's brief, or undefined; `prompt`: the prompt's number, from 1
   * - `summary`: whether it asks for a compaction's summary
   */
  requests = [];
  /** The host's own JSON output, and its standard error. */
  events = [];
  stderr = "";
  #ids = new Map();
  #denial;

  constructor(denial) {
    this.#denial = denial;
  }

  add(request) {
    const fresh = request.items.slice(request.items.findLastIndex(({ role }) => role === "model") + 1);
    this.requests.push({ ...request, text: textOf(request.items), fresh: textOf(fresh), freshItems: fresh });
  }

  identify(call, id) {
    assert.ok(!this.#ids.has(call), `a script uses this call twice: ${JSON.stringify(call)}`);
    this.#ids.set(call, id);
  }

  addOutput({ events, stderr }) {
    this.events.push(...events);
    this.stderr += stderr;
  }

  get first() {
    return this.requests[0];
  }

  get last() {
    return this.requests.at(-1);
  }

  /** The working requests of the main agent, or of the subagent that this call started. */
  of(subagent) {
    return this.requests.filter(({ agent, summary }) => !summary && agent === subagent?.brief);
  }

  /** The first working request after each compaction. */
  get afterCompactions() {
    const before = (request, at) => this.requests.slice(0, at).findLast(({ agent }) => agent === request.agent);
    return this.requests.filter((request, at) => !request.summary && before(request, at)?.summary);
  }

  /**
   * What became of a call: its `result`, whether a hook `denied` it, the `context` added to its
   * batch, and as `text` the result and context together.
   */
  outcome(call) {
    const answers = ({ role, id }) => role === "result" && id === this.#ids.get(call);
    const request = this.requests.find(({ items }) => items.some(answers));
    assert.ok(request, `the model never got a result for ${JSON.stringify(call)}`);
    const result = textOf(request.items.filter(answers));
    const context = textOf(request.freshItems.filter(({ role }) => role !== "result"));
    return { call, result, context, text: `${result}\n${context}`, denied: this.#denial.test(result), request };
  }
}

const textOf = (items) => items.map(({ text }) => text).join("\n");
