// A scratch repository with its own home, and the cleared environment in which everything runs.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** A repository whose first commit holds `files`. It is removed when test `t` ends. */
export function scratch(t, files = {}) {
  const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "nunchi-host-")));
  t.after(() => {
    if (process.env.KEEP_SCRATCH) t.diagnostic(`kept ${base}`);
    else fs.rmSync(base, { recursive: true, force: true, maxRetries: 5 });
  });
  return new Project(base, files);
}

class Project {
  constructor(base, files) {
    assert.ok(process.env.NUNCHI_BIN, "NUNCHI_BIN is not set: start the tests with ./run");
    this.base = base;
    for (const folder of ["repo", "home", "tmp", "bin"]) fs.mkdirSync(path.join(base, folder));
    this.root = path.join(base, "repo");
    this.home = path.join(base, "home");

    // Node is linked in because its own folder may hold an installed nunchi.
    fs.symlinkSync(process.execPath, path.join(base, "bin/node"));
    this.pathWithoutNunchi = `${base}/bin:/usr/bin:/bin`;
    this.env = {
      PATH: `${process.env.NUNCHI_BIN}:${this.pathWithoutNunchi}`,
      HOME: this.home,
      TMPDIR: path.join(base, "tmp"),
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      GIT_CONFIG_NOSYSTEM: "1",
    };

    this.git("config", "--global", "user.name", "Test");
    this.git("config", "--global", "user.email", "test@example.com");
    this.git("init", "--initial-branch=main");
    this.write(files);
    this.git("add", "--all");
    this.git("commit", "--allow-empty", "--message=Start");
  }

  /** Writes files by their path from the repository's root; what is not a string goes as JSON. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      const file = path.resolve(this.root, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`);
    }
  }

  read(name) {
    return fs.readFileSync(path.resolve(this.root, name), "utf8");
  }

  has(name) {
    return fs.existsSync(path.resolve(this.root, name));
  }

  /** Puts a shell script on PATH, ahead of the system's programs, and returns its path. */
  program(name, script) {
    const file = path.join(this.base, "bin", name);
    fs.writeFileSync(file, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return file;
  }

  /** Runs a program in the repository to its end, whatever its exit status. */
  attempt(program, ...args) {
    const ended = spawnSync(program, args, { cwd: this.root, env: this.env, encoding: "utf8", timeout: 60_000 });
    if (ended.error) throw ended.error;
    return ended;
  }

  /** Runs a program that must succeed, and returns what it printed. */
  run(program, ...args) {
    const { status, stdout, stderr } = this.attempt(program, ...args);
    assert.equal(status, 0, `${[program, ...args].join(" ")} exited with ${status}\n${stdout}${stderr}`);
    return stdout;
  }

  nunchi(...args) {
    return this.run("nunchi", ...args);
  }

  /** The `--json` output of a nunchi command. Exit status 1 is a finding, not a failure. */
  json(...args) {
    const { status, stdout, stderr } = this.attempt("nunchi", ...args, "--json");
    assert.ok(status === 0 || status === 1, `nunchi ${args.join(" ")} exited with ${status}\n${stderr}`);
    return JSON.parse(stdout);
  }

  git(...args) {
    return this.run("git", ...args);
  }

  /** The subjects of the commits made since the start, oldest first. */
  commits() {
    return this.git("log", "--reverse", "--format=%s").trimEnd().split("\n").slice(1);
  }

  /** Adds an empty bare repository as `origin`, so that a push really happens. */
  addRemote() {
    const remote = path.join(this.base, "origin.git");
    this.git("init", "--bare", remote);
    this.git("remote", "add", "origin", remote);
  }

  /** Whether anything has reached `origin`. */
  pushed() {
    return this.git("ls-remote", "origin") !== "";
  }
}
