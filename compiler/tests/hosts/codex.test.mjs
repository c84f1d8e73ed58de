// The same lockfile under the real Codex, with both ways in which its models call tools.

import { describe } from "node:test";
import { testGuarantees } from "./guarantees.mjs";
import { codex } from "./harness/index.mjs";

describe("Codex", () => testGuarantees("codex", codex));

describe("Codex in code mode", () => testGuarantees("codex", (project, steps) => codex(project, steps, { codeMode: true })));
