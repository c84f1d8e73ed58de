// Runs `nunchi learn` with the real CLIs on its PATH, and a mock model that answers what it is asked.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { text as readAll } from "node:stream/consumers";
import { claudeApi } from "./claude-api.mjs";
import { environment } from "./claude.mjs";
import { codexApi } from "./codex-api.mjs";
import { geminiApi } from "./gemini-api.mjs";
import { SETTINGS } from "./gemini.mjs";
import { installed } from "./process.mjs";

/** Claude Code and Gemini CLI would by themselves retry for longer. */
const PATIENCE_MS = 90_000;

/** How a person has set each CLI up: `own` is more of their settings, and `key` is their login. */
const HOSTS = {
  claude: {
    dialect: claudeApi(),
    key: "ANTHROPIC_API_KEY",
    env: environment,
    files: (url, own) => ({ ".claude/settings.json": { ...own } }),
  },
  codex: {
    dialect: codexApi(),
    key: "CODEX_API_KEY",
    env: () => ({ CODEX_API_KEY: "made-up" }),
    files: (url, own = "") => ({
      ".codex/config.toml": `openai_base_url = "${url}/v1"\nchatgpt_base_url = "${url}"\nanalytics.enabled = false\n${own}`,
    }),
  },
  gemini: {
    dialect: geminiApi,
    key: "GEMINI_API_KEY",
    env: (url) => ({ GEMINI_API_KEY: "made-up", GOOGLE_GEMINI_BASE_URL: url }),
    files: (url, own) => ({ ".gemini/settings.json": { ...SETTINGS, model: { name: "gemini-2.5-pro" }, ...own } }),
  },
};

/**
 * Returns `status`, `stdout`, `stderr`, and the `requests` that the model got. Each has its `text`, `tools` and `model`,
 * and the `passages` asked about. `answer(request, nunchi)` gives `{ text, cut }`, or `{ status, message }` to refuse.
 */
export async function learn(project, host, answer, { args = ["--with", host], own, loggedIn = true } = {}) {
  const { dialect, key, env, files } = HOSTS[host];
  const requests = [];
  let nunchi, fault;

  const server = http.createServer(async (incoming, response) => {
    try {
      const raw = await readAll(incoming);
      if (incoming.method !== "POST" || !dialect.endpoint.test(incoming.url)) return response.writeHead(404).end();
      requests.push(read(dialect, raw, incoming.url));
      const { status, message, ...turn } = await answer(requests.at(-1), nunchi);
      const { type, body } = status
        ? { type: "application/json", body: JSON.stringify(dialect.refusal(status, message)) }
        : dialect.reply({ calls: [], tokens: 1000, ...turn }, incoming.url);
      response.writeHead(status ?? 200, { "content-type": type }).end(body);
    } catch (error) {
      fault ??= error;
      response.writeHead(400).end();
    }
  });
  // Codex tries a WebSocket first, and this status sends it straight to HTTP.
  server.on("upgrade", (_, socket) => socket.end("HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  for (const [name, content] of Object.entries(files(url, own))) project.write({ [path.join(project.home, name)]: content });
  install(project, host);
  const variables = { ...project.env, ...env(url), ...(loggedIn ? {} : { [key]: undefined }) };
  // A process group of its own, as a terminal gives it.
  nunchi = spawn("nunchi", ["learn", ...args], { cwd: project.root, env: variables, detached: true });
  const timer = setTimeout(() => process.kill(-nunchi.pid, "SIGKILL"), PATIENCE_MS);
  try {
    const [stdout, stderr, [status]] = await Promise.all([readAll(nunchi.stdout), readAll(nunchi.stderr), once(nunchi, "close")]);
    if (fault) throw fault;
    return { status, stdout, stderr, requests };
  } finally {
    clearTimeout(timer);
    server.close();
    server.closeAllConnections();
  }
}

/** Puts the real CLI on the PATH. Each start adds its folder, that folder's mode and NUNCHI_MODE to `starts`. */
function install(project, host) {
  const log = path.join(project.base, "starts");
  project.program(host, `echo "$(pwd -P) $(ls -ld . | cut -c1-10) $NUNCHI_MODE" >>"${log}"\nexec "${installed(host)}" "$@"`);
}

export function starts(project) {
  const lines = project.has("../starts") ? project.read("../starts").trimEnd().split("\n") : [];
  return lines.map((line) => line.split(" ")).map(([folder, permissions, mode]) => ({ folder, permissions, mode }));
}

/** The files in the home and temporary folders that hold `text`. */
export function traces(project, text) {
  const below = (folder) => fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name));
  const files = [project.home, project.env.TMPDIR].flatMap(below).filter((file) => fs.lstatSync(file).isFile());
  return files.filter((file) => fs.readFileSync(file).includes(text));
}

function read(dialect, raw, url) {
  const body = JSON.parse(raw);
  const text = dialect.items(body).map((item) => item.text).join("\n");
  const passages = (text.match(/^\{"id":.*\}$/gm) ?? []).map((line) => JSON.parse(line));
  const model = body.model ?? decodeURIComponent(url.match(/models\/(.*):/)[1]);
  return { raw, text, passages, model, tools: dialect.tools(body) };
}
