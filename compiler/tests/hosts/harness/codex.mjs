// Drives the real Codex: one `codex exec` for each prompt, all on one thread.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { codexApi } from "./codex-api.mjs";
import { withModel } from "./model.mjs";
import { HostProcess } from "./process.mjs";

/** Plays a script and returns its `Record`. `codeMode` picks the default model, which calls tools from JavaScript. */
export function codex(project, steps, { cwd = ".", flags = [], env = {}, codeMode = false, tables = "" } = {}) {
  return withModel(project, codexApi(codeMode), steps, async (url, exchanges, record) => {
    project.write({ [configFile(project)]: config(project, url, codeMode) + tables });
    const start = (...args) => new HostProcess("codex", args, project, { cwd, env: { MOCK_KEY: "made-up", ...env } });
    await approveHooks(start("app-server"), project, cwd);

    let threadId;
    for (const { step, text } of exchanges) {
      if (step === "compact") {
        await compactThread(start("app-server"), threadId);
        continue;
      }
      const host = start("exec", "--json", ...flags, ...(threadId ? ["resume", threadId] : []), text);
      record.addOutput(await host.finish());
      threadId ??= host.events.find(({ type }) => type === "thread.started").thread_id;
    }
  });
}

/** Records what a person's review in `/hooks` does. The app server ignores the flag that skips it. */
function approveHooks(server, project, cwd) {
  return withAppServer(server, async (ask) => {
    const { data } = await ask("hooks/list", { cwds: [path.join(project.root, cwd)] });
    const approvals = data[0].hooks.map(
      ({ key, currentHash }) => `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
    );
    fs.appendFileSync(configFile(project), approvals.join(""));
  });
}

/** `codex exec` has no `/compact`, so this asks the app server. */
function compactThread(server, threadId) {
  return withAppServer(server, async (ask) => {
    await ask("thread/resume", { threadId });
    await ask("thread/compact/start", { threadId });
    await server.next(({ method }) => method === "turn/completed");
  });
}

async function withAppServer(server, work) {
  const ask = async (method, params) => {
    server.send({ id: method, method, params });
    const { result, error } = await server.next(({ id }) => id === method);
    assert.equal(error, undefined);
    return result;
  };
  try {
    await ask("initialize", { clientInfo: { name: "tests", version: "0" } });
    server.send({ method: "initialized" });
    await work(ask);
    await server.finish();
  } finally {
    server.kill();
  }
}

const configFile = (project) => path.join(project.home, ".codex/config.toml");

const config = (project, url, codeMode) => `
${codeMode ? "" : 'model = "gpt-5.5"'}
model_provider = "mock"
sandbox_mode = "danger-full-access"
approval_policy = "never"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"

[projects.${JSON.stringify(project.root)}]
trust_level = "trusted"
`;
