// Finds the native binaries, which come in an optional package for each platform.

const fs = require("node:fs");
const path = require("node:path");

const PACKAGE = `nunchi-${process.platform}-${process.arch}`;

/** Where pnpm and Bun keep a link without a version to every package. */
const HOISTED = [".pnpm", "node_modules/.pnpm", "node_modules/.bun"].map((store) => `${store}/node_modules`);

/**
 * The file of `nunchi` or `nunchi-hook`, by a name that outlives an upgrade: `nunchi init` registers the hook beside
 * the name that it was started by. The error says what to do if there is none.
 */
function locate(name) {
  if (!(PACKAGE in require("./package.json").optionalDependencies)) {
    throw new Error(`there is no build for ${process.platform} on ${process.arch}; install nunchi with Cargo`);
  }
  const file = `${PACKAGE}/bin/${name}${process.platform === "win32" ? ".exe" : ""}`;
  let real;
  try {
    real = require.resolve(file);
  } catch {
    throw new Error(`the package ${PACKAGE} is missing; install nunchi again, with its optional dependencies`);
  }
  const aliases = foldersAbove(process.argv[1]).flatMap((folder) => HOISTED.map((one) => path.join(folder, one, file)));
  return aliases.find((alias) => fs.existsSync(alias) && fs.realpathSync(alias) === real) ?? real;
}

function foldersAbove(file) {
  const parent = path.dirname(file);
  return parent === file ? [] : [parent, ...foldersAbove(parent)];
}

module.exports = { locate };
