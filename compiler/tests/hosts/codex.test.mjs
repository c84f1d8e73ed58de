// The same lockfile under the real Codex, with both ways in which its models call tools.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { initialised, testGuarantees } from "./guarantees.mjs";
import { codex } from "./harness/index.mjs";

describe("Codex", () => testGuarantees("codex", codex));

describe("Codex in code mode", () => testGuarantees("codex", (project, steps) => codex(project, steps, { codeMode: true })));

test("doctor names the trust steps until Codex has them on record", async (t) => {
  const project = initialised(t, "codex");
  const stepsLeft = () => project.json("doctor").checks.filter(({ name }) => name === "trust").length;
  assert.equal(stepsLeft(), 2);

  await codex(project, []);

  assert.equal(stepsLeft(), 0);
});
