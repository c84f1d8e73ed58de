// Drives the real Claude Code, headless: one process for the whole conversation.

import assert from "node:assert/strict";
import path from "node:path";
import { claudeApi } from "./claude-api.mjs";
import { withModel } from "./model.mjs";
import { HostProcess } from "./process.mjs";

export const environment = (url) => ({
  ANTHROPIC_BASE_URL: url,
  ANTHROPIC_API_KEY: "sk-ant-made-up",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
  DISABLE_TELEMETRY: "1",
});

const FLAGS = [
  ...["--print", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"],
  "--include-hook-events",
  // Root may not bypass permissions, so the tools are listed.
  ...["--permission-mode", "default", "--allowedTools", "Bash,Read,Write,Edit,Agent"],
];

/** Plays a script and returns its `Record`. `cwd` is the folder to start in, from the repository's root. */
export function claude(project, steps, { cwd = ".", flags = [], env = {} } = {}) {
  return withModel(project, claudeApi(path.join(project.root, cwd)), steps, async (url, exchanges, record) => {
    const options = { cwd, env: { ...environment(url), ...env } };
    const host = new HostProcess("claude", [...FLAGS, ...flags], project, options);
    try {
      for (const { step, text } of exchanges) {
        host.send({ type: "user", message: { role: "user", content: step === "compact" ? "/compact" : text } });
        const result = await host.next(({ type }) => type === "result");
        assert.ok(!result.is_error, `claude failed: ${JSON.stringify(result)}`);
      }
      record.addOutput(await host.finish());
    } finally {
      host.kill();
    }
  });
}

/** Runs a subcommand, such as `plugin install`, which must succeed. */
export function claudeCommand(project, ...args) {
  // No model is asked, but without a mock's address the host looks for managed settings at its maker's.
  return withModel(project, claudeApi(project.root), [], (url) =>
    new HostProcess("claude", args, project, { env: environment(url) }).finish(),
  );
}
