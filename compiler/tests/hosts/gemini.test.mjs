// The same lockfile under the real Gemini CLI.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { IMPERATIVE, SMALL_STEPS } from "./fixtures/rules.mjs";
import { initialised, testGuarantees, timePasses } from "./guarantees.mjs";
import { assertDenied, assertQuiet, assertRan, gemini } from "./harness/index.mjs";
import { commit, write } from "./harness/script.mjs";

describe("Gemini CLI", () => {
  testGuarantees("gemini", gemini);

  // The host announces a compression before every request, and patches its transcript on resuming.
  test("the rule does not come again without a compression", async (t) => {
    const project = initialised(t, "gemini");
    const [first, later] = [commit("Added a"), commit("Add b")];

    const run = await gemini(project, [first, commit("Add a"), ...timePasses(), later]);

    assertDenied(run.outcome(first), IMPERATIVE);
    assert.equal(run.afterCompactions.length, 0);
    assertQuiet(run.outcome(later), IMPERATIVE);
    assert.deepEqual(project.commits(), ["Add a", "Add b"]);
  });

  test("advice arrives after the call, once", async (t) => {
    const project = initialised(t, "gemini");
    const [first, second] = [write("migrations/1.sql", "select 1;\n"), write("migrations/2.sql", "select 2;\n")];

    const run = await gemini(project, [first, second]);

    assertRan(run.outcome(first), SMALL_STEPS);
    assertQuiet(run.outcome(second), SMALL_STEPS);
    assert.ok(project.has("migrations/1.sql"));
  });
});
