// A scratch project on a machine that has the installers, and neither Rust nor nunchi.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { scratch } from "../hosts/harness/index.mjs";
import { built } from "./releases.mjs";

const INSTALLERS = ["bun", "npm", "npx", "pipx", "pnpm", "uv", "uvx"];
const find = (name) => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();

/** `publish(files)` offers packages to the installers. The built ones are on offer from the start. */
export async function machine(t, files) {
  const project = scratch(t, files);
  const { base, home } = project;
  const index = path.join(base, "index");
  fs.mkdirSync(index);
  const publish = (release) => release.forEach((file) => fs.copyFileSync(file, path.join(index, path.basename(file))));
  publish(built());
  project.write({ [`${home}/.npmrc`]: `registry=${await registry(t, index)}\nupdate-notifier=false\naudit=false\n` });

  for (const name of INSTALLERS) fs.symlinkSync(find(name), path.join(base, "bin", name));
  const commands = [".local/bin", "npm/bin", "pnpm/bin", ".bun/bin"].map((folder) => path.join(home, folder));
  Object.assign(project.env, {
    PATH: [...commands, project.pathWithoutNunchi].join(":"),
    DO_NOT_TRACK: "1",
    NPM_CONFIG_PREFIX: path.join(home, "npm"),
    PIP_FIND_LINKS: `${index} ${path.join(find("pipx"), "../../wheels")}`,
    PIP_NO_INDEX: "1",
    PIPX_DEFAULT_BACKEND: "pip",
    PNPM_HOME: path.join(home, "pnpm"),
    UV_FIND_LINKS: index,
    UV_OFFLINE: "1",
    UV_PYTHON: fs.realpathSync(find("python")),
  });
  for (const name of ["cargo", "rustc", "nunchi", "nunchi-hook"]) {
    assert.equal(project.attempt("sh", "-c", `command -v ${name}`).stdout, "", `${name} is on PATH`);
  }
  return { project, index, publish };
}

/** In a process of its own, since a test waits for its installers without turning the event loop. */
async function registry(t, folder) {
  const script = fileURLToPath(new URL("registry.mjs", import.meta.url));
  const server = spawn(process.execPath, [script, folder], { stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => server.kill());
  const [address] = await once(server.stdout, "data", { signal: AbortSignal.timeout(60_000) });
  return address.toString().trim();
}
