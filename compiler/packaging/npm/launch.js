// Starts a native binary as if it were this process.

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { locate } = require("./native.js");

/** Exits with `failure` if the binary cannot be started. */
function launch(name, failure) {
  const fail = (error) => {
    console.error(`${name}: ${error.message}`);
    process.exitCode = failure;
  };
  linkHook();
  try {
    const child = spawn(locate(name), process.argv.slice(2), { stdio: "inherit" }).on("error", fail);
    // A terminal sends Ctrl-C to both, and the binary must have time to tidy up.
    process.on("SIGINT", () => {});
    process.on("SIGTERM", () => child.kill("SIGTERM"));
    child.on("exit", (code, signal) => {
      process.exitCode = code ?? failure;
      if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
    });
  } catch (error) {
    fail(error);
  }
}

/**
 * Puts a link to the native hook in place of its launcher, so that a hook found on PATH does not wait for Node.
 * An install script could do it sooner, but pnpm fails an install that has one, and others do not run it.
 */
function linkHook() {
  const launcher = path.join(__dirname, "bin/nunchi-hook");
  const isLink = (file) => fs.lstatSync(file).isSymbolicLink();
  try {
    // Where the command is a script, as under pnpm and on Windows, it would hand the binary to Node.
    if (process.platform === "win32" || !isLink(process.argv[1]) || isLink(launcher)) return;
    const link = `${launcher}.${process.pid}`;
    fs.symlinkSync(path.relative(path.dirname(launcher), locate("nunchi-hook")), link);
    fs.renameSync(link, launcher);
  } catch {
    // The folder may be another user's. The launcher does the same job, more slowly.
  }
}

module.exports = { launch };
