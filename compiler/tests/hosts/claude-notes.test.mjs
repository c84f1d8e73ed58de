// Notes, memory and the webhook under the real Claude Code.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";
import test from "node:test";
import { initialised } from "./guarantees.mjs";
import { assertDenied, assertRan, claude } from "./harness/index.mjs";
import { reporting, say, shell } from "./harness/script.mjs";

test("a note that the agent made in one conversation comes at its action in the next", async (t) => {
  const project = initialised(t, "claude");
  await claude(project, [shell("nunchi remember 'Never run `git gc`.'")]);
  const [first, retry] = [shell("git gc"), shell("git gc")];

  const run = await claude(project, [first, retry]);

  assert.ok(!run.first.text.includes("git gc"));
  assertDenied(run.outcome(first), "Never run `git gc`");
  assertRan(run.outcome(retry));
});

test("what is in the folder that the host names for its memory comes as advice", async (t) => {
  const project = initialised(t, "claude");
  const [folder] = (await claude(project, [])).first.text.match(/\/[^\s`]+\/projects\/[^\s`/]+\/memory/);
  project.write({ [`${folder}/feedback_git.md`]: "Never run `git gc`.\n" });
  const call = shell("git gc");

  assertRan((await claude(project, [call])).outcome(call), "Never run `git gc`");
});

test("the message for the webhook outlives the host", { timeout: 120_000 }, async (t) => {
  const server = http.createServer().listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  const received = once(server, "request").then(([request]) => json(request));
  const project = initialised(t, "claude");
  const config = `[notify]\nurl = "http://127.0.0.1:${server.address().port}/"\nafter_tokens = 50000\n`;
  project.write({ [`${project.home}/.config/nunchi/config.toml`]: config });

  await claude(project, [reporting(60_000, shell("ls")), reporting(60_000, say("Done."))]);

  assert.ok((await received).tokens >= 60_000);
});
