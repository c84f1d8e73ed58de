// Packs the npm package `nunchi`, and the package that holds one target's binaries.
//
//   node pack-npm.mjs TARGET BINARIES OUT

import { execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

/** In Node's words. The Linux binaries are static, so one package serves glibc and musl. */
const PLATFORMS = {
  "aarch64-apple-darwin": ["darwin", "arm64"],
  "aarch64-unknown-linux-gnu": ["linux", "arm64"],
  "x86_64-apple-darwin": ["darwin", "x64"],
  "x86_64-pc-windows-msvc": ["win32", "x64"],
  "x86_64-unknown-linux-gnu": ["linux", "x64"],
};

const here = path.dirname(fileURLToPath(import.meta.url));
const root = path.join(here, "../..");
const [target, binaries, out] = process.argv.slice(2);
if (!(target in PLATFORMS)) throw new Error(`There is no npm package for ${target}.`);

const workspace = JSON.parse(execSync("cargo metadata --no-deps --format-version 1", { cwd: root }));
const { version, description, keywords, license } = workspace.packages.find(({ name }) => name === "nunchi");
const nameOf = ([os, cpu]) => `nunchi-${os}-${cpu}`;

/** `files` maps a name in the package to the file or folder that it is copied from. */
function pack(manifest, files) {
  const folder = fs.mkdtempSync(path.resolve(out, "npm-"));
  try {
    for (const [name, source] of Object.entries({ ...files, LICENSE: path.join(root, "LICENSE") })) {
      fs.cpSync(source, path.join(folder, name), { recursive: true });
    }
    const whole = { name: manifest.name, version, license, ...manifest };
    fs.writeFileSync(path.join(folder, "package.json"), `${JSON.stringify(whole, null, 2)}\n`);
    execSync("npm pack --loglevel=warn --pack-destination ..", { cwd: folder, stdio: "inherit" });
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

pack(
  {
    name: "nunchi",
    description,
    keywords,
    bin: { nunchi: "bin/nunchi", "nunchi-hook": "bin/nunchi-hook" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(Object.values(PLATFORMS).map((platform) => [nameOf(platform), version])),
  },
  { ".": path.join(here, "npm"), "README.md": path.join(root, "README.md") },
);

const [os, cpu] = PLATFORMS[target];
const programs = ["nunchi", "nunchi-hook"].map((name) => (os === "win32" ? `${name}.exe` : name));
pack(
  {
    name: nameOf([os, cpu]),
    description: `The binaries of nunchi for ${os} on ${cpu}`,
    os: [os],
    cpu: [cpu],
    // Yarn would otherwise leave the binaries in a zip file.
    preferUnplugged: true,
  },
  Object.fromEntries(programs.map((name) => [`bin/${name}`, path.join(binaries, name)])),
);
