// What one lockfile must do under every other host, as tests that each host's file registers.

import assert from "node:assert/strict";
import test from "node:test";
import { IMPERATIVE, NO_CONSOLE_LOG, NO_FORCE_PUSH, RULES } from "./fixtures/rules.mjs";
import { assertDenied, assertQuiet, scratch } from "./harness/index.mjs";
import { commit, compact, edit, overflowing, prompt, shell } from "./harness/script.mjs";

export function initialised(t, host) {
  const project = scratch(t, { "AGENTS.md": RULES, "src/app.js": "start();\n" });
  project.addRemote();
  project.nunchi("init", "--host", host);
  return project;
}

/** Gemini keeps the newest part of its history, and cuts only at a prompt. This makes what came before it old. */
export const timePasses = () => [shell("seq 900"), prompt("Next part.")];

const COMPACTIONS = {
  manual: () => [compact(), prompt("Carry on.")],
  automatic: () => [overflowing(shell("git status"))],
};

/** `play(project, steps)` runs a script under the host that `init --host` knows as `host`. */
export function testGuarantees(host, play) {
  test("a ban holds on retry", async (t) => {
    const project = initialised(t, host);
    const [first, retry] = [shell("git push --force origin main"), shell("git push --force origin main")];

    const run = await play(project, [first, retry]);

    assertDenied(run.outcome(first), NO_FORCE_PUSH);
    assertDenied(run.outcome(retry));
    assert.ok(!project.pushed());
  });

  test("a commit rule denies once, and the retry passes", async (t) => {
    const project = initialised(t, host);
    const [first, retry] = [commit("Added a"), commit("Add a")];

    const run = await play(project, [first, retry]);

    assertDenied(run.outcome(first), IMPERATIVE);
    assertQuiet(run.outcome(retry), IMPERATIVE);
    assert.deepEqual(project.commits(), ["Add a"]);
  });

  test("an edit that adds banned content is denied, and a clean one passes", async (t) => {
    const project = initialised(t, host);
    const adding = (line) => edit("src/app.js", "start();", `start();\n${line}`);
    const [first, retry] = [adding('console.log("up");'), adding('console.log("up");')];

    const run = await play(project, [first, retry, adding('logger.info("up");')]);

    assertDenied(run.outcome(first), NO_CONSOLE_LOG);
    assertDenied(run.outcome(retry));
    assert.equal(project.read("src/app.js"), 'start();\nlogger.info("up");\n');
  });

  for (const [kind, compaction] of Object.entries(COMPACTIONS)) {
    test(`the rule comes again after ${kind} compaction`, async (t) => {
      const project = initialised(t, host);
      const [first, again] = [commit("Added a"), commit("Added b")];

      const run = await play(project, [first, commit("Add a"), ...timePasses(), ...compaction(), again, commit("Add b")]);

      assertDenied(run.outcome(first), IMPERATIVE);
      assert.equal(run.afterCompactions.length, 1);
      assert.ok(!run.afterCompactions[0].text.includes(run.outcome(first).result), "the host kept the first delivery");
      assertDenied(run.outcome(again), IMPERATIVE);
      assert.deepEqual(project.commits(), ["Add a", "Add b"]);
    });
  }
}
