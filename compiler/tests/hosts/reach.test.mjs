// Under each real host: the documents that it loads for the person bind, and the project's bans follow the agent.

import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { NO_FORCE_PUSH } from "./fixtures/rules.mjs";
import { initialised } from "./guarantees.mjs";
import { assertDenied, assertQuiet, claude, codex, gemini } from "./harness/index.mjs";
import { shell } from "./harness/script.mjs";

const HOSTS = {
  claude: { play: claude, variable: "CLAUDE_CONFIG_DIR", document: "CLAUDE.md" },
  codex: { play: codex, variable: "CODEX_HOME", document: "AGENTS.md" },
  gemini: { play: gemini, variable: "GEMINI_CLI_HOME", document: ".gemini/GEMINI.md" },
};

for (const [host, { play, variable, document }] of Object.entries(HOSTS)) {
  test(`${host}: a ban holds in another repository`, async (t) => {
    const project = initialised(t, host);
    project.git("init", "../other");
    const other = path.join(project.base, "other");
    const push = host === "codex" ? shell("git push --force", { workdir: other }) : shell("cd ../other && git push --force");

    const run = await play(project, [push]);

    assertDenied(run.outcome(push), NO_FORCE_PUSH);
  });

  test(`${host}: the document in its moved folder binds, and a parent's CLAUDE.md only if it is loaded`, async (t) => {
    const project = initialised(t, host);
    const [own, parents] = ["Never run `git gc`", "Never run `git fsck`"];
    // The link leads to the settings that the harness writes.
    const moved = path.join(project.base, "moved");
    const usual = host === "gemini" ? project.home : path.join(project.home, `.${host}`);
    project.write({ [path.join(usual, document)]: `- ${own}\n`, "../CLAUDE.md": `- ${parents}\n` });
    project.run("ln", "-s", usual, moved);
    project.env[variable] = moved;
    project.nunchi("compile");
    const [gc, fsck] = [shell("git gc"), shell("git fsck")];

    const run = await play(project, [gc, fsck]);

    assertDenied(run.outcome(gc), own);
    (host === "claude" ? assertDenied : assertQuiet)(run.outcome(fsck), parents);
    assert.ok(!project.read("nunchi.lock").includes("git gc"));
  });
}
