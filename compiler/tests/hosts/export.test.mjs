// What `nunchi export --slim` leaves out still reaches the model, before the call that it governs.

import assert from "node:assert/strict";
import test from "node:test";
import { assertRan, codex, count, gemini, scratch } from "./harness/index.mjs";
import { shell, write } from "./harness/script.mjs";

const [KEPT, LEFT_OUT] = ["Answer in plain words.", "Always name constraints"];

for (const [host, play] of Object.entries({ codex, gemini })) {
  test(`a slim export loses nothing under ${host}`, async (t) => {
    const project = scratch(t, {
      "CLAUDE.md": `<!-- nunchi: always -->\n${KEPT}\n\n@docs/sql.md\n`,
      "a.sql": "select 1;\n",
      "docs/sql.md": `<!-- nunchi: path="*.sql" -->\n- ${LEFT_OUT}\n`,
    });
    project.nunchi("init", "--host", host);
    project.nunchi("export", "--slim");
    const [look, change] = [shell("cat a.sql"), shell("echo 'select 2;' > a.sql")];

    const run = await play(project, [look, change]);

    assert.deepEqual([KEPT, LEFT_OUT].map((passage) => count(run.first.text, passage)), [1, 0]);
    assertRan(run.outcome(look), LEFT_OUT);
    assertRan(run.outcome(change));
    assert.equal(project.read("a.sql"), "select 2;\n");
  });
}
