// Two releases to upgrade between: the packages as they were built, and a later one made from them.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const BUILT = process.env.NUNCHI_PACKAGES;
const LATER = "999.0.0";
/** Ends the later release's hook. A program still runs with bytes after its end. */
const MARK = "the later release";

const packagesIn = (folder) =>
  fs.readdirSync(folder).filter((name) => /\.(whl|tgz)$/.test(name)).map((name) => path.join(folder, name));

export const built = () => packagesIn(BUILT);

export const isLater = (hook) => fs.readFileSync(hook).subarray(-MARK.length).toString() === MARK;

/** Makes the later release in an empty folder. Its binaries still report the built version. */
export function later(folder) {
  for (const file of built()) {
    const unpacked = fs.mkdtempSync(path.join(folder, "unpacked-"));
    (file.endsWith(".whl") ? repackWheel : repackTarball)(file, unpacked, folder);
  }
  return packagesIn(folder);
}

function repackWheel(file, unpacked, out) {
  const [old, next] = [path.basename(file).split("-")[1], LATER].map((version) => `nunchi-${version}`);
  execFileSync("wheel", ["unpack", "--dest", unpacked, file]);
  const at = (name) => path.join(unpacked, old, name);
  for (const ending of [".data", ".dist-info"]) fs.renameSync(at(old + ending), at(next + ending));
  const metadata = at(`${next}.dist-info/METADATA`);
  fs.writeFileSync(metadata, fs.readFileSync(metadata, "utf8").replace(/^Version: .*/m, `Version: ${LATER}`));
  fs.appendFileSync(at(`${next}.data/scripts/nunchi-hook`), MARK);
  execFileSync("wheel", ["pack", "--dest-dir", out, at(".")]);
}

function repackTarball(file, unpacked, out) {
  execFileSync("tar", ["-xzf", file, "-C", unpacked]);
  const at = (name) => path.join(unpacked, "package", name);
  const text = fs.readFileSync(at("package.json"), "utf8");
  const { name, version } = JSON.parse(text);
  fs.writeFileSync(at("package.json"), text.replaceAll(`"${version}"`, `"${LATER}"`));
  if (name !== "nunchi") fs.appendFileSync(at("bin/nunchi-hook"), MARK);
  execFileSync("tar", ["-czf", path.join(out, `${name}-${LATER}.tgz`), "-C", unpacked, "package"]);
}
