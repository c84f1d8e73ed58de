// Replay and the report read the transcripts that Claude Code really writes.

import assert from "node:assert/strict";
import test from "node:test";
import { RULES } from "./fixtures/rules.mjs";
import { claude, scratch } from "./harness/index.mjs";
import { commit, compact, prompt, shell, subagent, write } from "./harness/script.mjs";

const deliveries = ({ rules }) => Object.fromEntries(rules.map((rule) => [rule.id, rule.deliveries]));

test("a replay delivers what the hook did, and the report measures the retries", async (t) => {
  const project = scratch(t, { "CLAUDE.md": RULES });
  await claude(project, [shell("git status")]);
  project.nunchi("init");

  await claude(project, [
    write("migrations/1.sql", "select 1;\n"),
    commit("Added a"),
    commit("Add a"),
    shell("git push --force origin main"),
    subagent("Commit part b.", [commit("Added b"), commit("Add b")]),
    compact(),
    prompt("Carry on."),
    commit("Added c"),
    commit("Add c"),
  ]);

  const [report, replay] = [project.json("report"), project.json("replay")];
  assert.ok(report.deliveries >= 5);
  assert.deepEqual(deliveries(replay), deliveries(report));
  assert.deepEqual([replay.conversations, replay.subagents, replay.compactions], [2, 1, 1]);
  assert.deepEqual(replay.violations.map((violation) => violation.ran), [false]);
  assert.deepEqual([replay.transcripts.bad_lines, report.without_hook.length], [0, 1]);
  const { input, input_of_retries } = report.savings.last_conversation.measured;
  assert.ok(input > input_of_retries && input_of_retries > 0);
  assert.equal(report.without_transcript, 0);
  assert.ok(report.caught > 0 && report.cost.with_nunchi > report.cost.without_nunchi);
  assert.equal(replay.as_loaded.caught, report.caught);
});
