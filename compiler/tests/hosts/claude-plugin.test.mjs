// This repository as a Claude Code marketplace, and the person's say over a ban.

import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { IMPERATIVE, NO_FORCE_PUSH, RULES, SMALL_STEPS } from "./fixtures/rules.mjs";
import { assertDenied, assertNoHookFault, assertQuiet, assertRan, claude, claudeCommand, count, scratch } from "./harness/index.mjs";
import { commit, prompt, shell, write } from "./harness/script.mjs";

const MARKETPLACE = path.resolve(fileURLToPath(import.meta.url), "../../../..");

async function withPlugin(t, document = RULES) {
  const project = scratch(t, { "CLAUDE.md": document });
  project.addRemote();
  await claudeCommand(project, "plugin", "marketplace", "add", MARKETPLACE);
  await claudeCommand(project, "plugin", "install", "nunchi@nunchi");
  return project;
}

const forcePush = () => shell("git push --force origin main");

test("the marketplace and the plugin pass strict validation", async (t) => {
  const project = scratch(t);

  await claudeCommand(project, "plugin", "validate", "--strict", MARKETPLACE);
  await claudeCommand(project, "plugin", "validate", "--strict", path.join(MARKETPLACE, "runtime/plugin"));
});

test("the plugin delivers after nothing but a compile", async (t) => {
  const project = await withPlugin(t);
  project.nunchi("compile");
  const first = commit("Added a");

  const run = await claude(project, [first, commit("Add a")]);

  assertDenied(run.outcome(first), IMPERATIVE);
  assert.deepEqual(project.commits(), ["Add a"]);
  assertNoHookFault(run);
});

test("with both the plugin and init, each passage arrives exactly once", async (t) => {
  const project = await withPlugin(t);
  project.nunchi("init");
  const [first, retry] = [commit("Added a"), commit("Add a")];
  const [migration, push] = [write("migrations/1.sql", "select 1;\n"), forcePush()];

  const run = await claude(project, [first, retry, migration, push]);

  assertDenied(run.outcome(first), IMPERATIVE);
  assertQuiet(run.outcome(retry), IMPERATIVE);
  assertRan(run.outcome(migration), SMALL_STEPS);
  assertDenied(run.outcome(push), NO_FORCE_PUSH);
  for (const passage of [IMPERATIVE, SMALL_STEPS, NO_FORCE_PUSH]) {
    assert.equal(count(run.last.text, passage) - count(run.first.text, passage), 1, passage);
  }
});

test("without the binary the plugin blocks nothing", async (t) => {
  const project = await withPlugin(t);
  project.nunchi("compile");

  const run = await claude(project, [commit("Added a"), forcePush()], { env: { PATH: project.pathWithoutNunchi } });

  assertNoHookFault(run);
  assert.deepEqual(project.commits(), ["Added a"]);
  assert.ok(project.pushed());
});

test("without the binary the plugin says how to get it, once", async (t) => {
  const project = await withPlugin(t);
  const isTold = async () => {
    const { events } = await claude(project, [], { env: { PATH: project.pathWithoutNunchi } });
    return JSON.stringify(events).includes("cargo install");
  };

  assert.deepEqual([await isTold(), await isTold()], [true, false]);
});

test("doctor sees the plugin come and go", async (t) => {
  const project = await withPlugin(t);
  project.nunchi("compile");
  assert.ok(project.json("doctor").ok);

  await claudeCommand(project, "plugin", "uninstall", "nunchi");

  assert.ok(!project.json("doctor").ok);
});

test("`nunchi allow` in a prompt lifts a ban until the next prompt", async (t) => {
  const project = await withPlugin(t, `## Git\n- ${NO_FORCE_PUSH}.\n`);
  const { id } = project.json("compile").rules.find(({ strength }) => strength === "block");
  const [before, allowed, after] = [forcePush(), forcePush(), forcePush()];

  const run = await claude(project, [
    before,
    prompt(`It is my own branch.\nnunchi allow ${id}`),
    allowed,
    prompt("Push it again."),
    after,
  ]);

  assertDenied(run.outcome(before), NO_FORCE_PUSH);
  assert.doesNotMatch(run.outcome(before).text, /nunchi allow/, "the agent was told how to lift the ban");
  assertRan(run.outcome(allowed));
  assert.ok(project.pushed());
  assertDenied(run.outcome(after));
});
