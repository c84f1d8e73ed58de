// The mock model: a server on loopback that answers each request with the script's next turn.
//
// A dialect (see claude-api.mjs) reads a host's requests into items and writes turns as its replies.

import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { text as readAll } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { Record } from "./record.mjs";
import { exchanges } from "./script.mjs";

const FEW_TOKENS = 1000;
const COMPACTION_MS = 3000;

/** Serves a script. `drive(url, exchanges, record)` plays the person; each exchange is armed as it is reached. */
export async function withModel(project, dialect, steps, drive) {
  const model = new Model(dialect);
  const server = http.createServer((request, response) => model.serve(request, response));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  try {
    await drive(`http://127.0.0.1:${server.address().port}`, model.play(steps), model.record);
  } catch (error) {
    throw model.fault ?? error;
  } finally {
    server.close();
    server.closeAllConnections();
    if (process.env.KEEP_SCRATCH) {
      const lines = model.record.requests.map((request) => `${request.raw}\n`);
      fs.appendFileSync(path.join(project.base, "requests.jsonl"), lines.join(""));
    }
  }
  if (model.fault) throw model.fault;
  return model.record;
}

class Model {
  fault;
  #dialect;
  #main = { turns: [] };
  #subagents = [];
  #prompts = 0;
  #calls = 0;

  constructor(dialect) {
    this.#dialect = dialect;
    this.record = new Record(dialect.denial);
  }

  *play(steps) {
    for (const exchange of exchanges(steps)) {
      if (exchange.step === "prompt") this.#prompts += 1;
      this.#main.turns = exchange.turns;
      yield exchange;
      for (const { brief = "the main agent", turns } of [this.#main, ...this.#subagents]) {
        assert.deepEqual(turns, [], `the host never asked for these turns of ${brief}`);
      }
    }
  }

  async serve(request, response) {
    try {
      const raw = await readAll(request);
      if (request.method !== "POST" || !this.#dialect.endpoint.test(request.url)) {
        return response.writeHead(404).end();
      }
      const { type, body } = this.#dialect.reply(await this.#answer(raw, request), request.url);
      response.writeHead(200, { "content-type": type }).end(body);
    } catch (error) {
      this.fault ??= error;
      response.writeHead(400).end(); // A host would retry a 500.
    }
  }

  async #answer(raw, request) {
    const body = JSON.parse(raw);
    const items = this.#dialect.items(body);
    const briefed = ({ brief }) => items.some(({ role, text }) => role === "user" && text.includes(brief));
    const agent = this.#subagents.findLast(briefed) ?? this.#main;
    const summary = this.#dialect.wantsSummary(items, request);
    if (!summary && this.#dialect.echoesCompact?.(items)) return this.#outwaitCompaction();
    this.record.add({ raw, items, summary, agent: agent.brief, prompt: this.#prompts });

    // A subagent's summary repeats its brief, by which its later requests are known.
    if (summary) return { calls: [], text: this.#dialect.summary(agent.brief ?? "Work goes on."), tokens: FEW_TOKENS };

    // Some hosts run subagents in the background. Waiting keeps the order of the script.
    await agent.waitingFor;
    const turn = agent.turns.shift() ?? { calls: [], text: "Done." };
    const calls = turn.calls.map((call) => ({ ...call, id: this.#identify(call) }));
    if (calls.length === 0) agent.finished?.();
    agent.waitingFor = undefined;
    for (const call of calls) if (call.kind === "subagent") this.#expect(call, agent);

    const tokens = turn.tokens === "overflow" ? this.#dialect.overflow : (turn.tokens ?? FEW_TOKENS);
    return { calls, text: turn.text, tokens, subagent: agent !== this.#main };
  }

  /** The reply ends the host's process, so it must come after the compaction, of which no event tells. */
  async #outwaitCompaction() {
    await setTimeout(COMPACTION_MS);
    return { calls: [], text: "Done.", tokens: FEW_TOKENS };
  }

  #identify(call) {
    this.#calls += 1;
    const id = `call_${process.pid}_${String(this.#calls).padStart(4, "0")}`;
    this.record.identify(call, id);
    return id;
  }

  #expect({ brief, steps }, parent) {
    const agent = { brief, turns: exchanges(steps)[0].turns };
    this.#subagents.push(agent);
    if (this.#dialect.detachesSubagents) {
      parent.waitingFor = Promise.all([parent.waitingFor, new Promise((resolve) => (agent.finished = resolve))]);
    }
  }
}
