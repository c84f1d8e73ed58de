// An npm registry on loopback, which serves whatever packages a folder holds at the time. Prints its address.
//
//   node registry.mjs FOLDER

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

const folder = process.argv[2];
const address = () => `http://127.0.0.1:${server.address().port}`;

function release(name) {
  const file = path.join(folder, name);
  const manifest = JSON.parse(execFileSync("tar", ["-xzOf", file, "package/package.json"]));
  const integrity = `sha512-${createHash("sha512").update(fs.readFileSync(file)).digest("base64")}`;
  return { ...manifest, dist: { tarball: `${address()}/${manifest.name}/-/${name}`, integrity } };
}

function answer(url) {
  const [, name, , file] = url.split("/");
  const files = fs.readdirSync(folder).filter((one) => one.replace(/-\d.*\.tgz$/, "") === name);
  if (file) return files.includes(file) && fs.readFileSync(path.join(folder, file));
  const releases = files.map(release).sort((one, other) => parseInt(one.version) - parseInt(other.version));
  const byVersion = (value) => Object.fromEntries(releases.map((one) => [one.version, value ?? one]));
  // Some managers hold back a release that is new.
  const time = byVersion("2020-01-01T00:00:00.000Z");
  const latest = releases.at(-1)?.version;
  return latest && JSON.stringify({ name, "dist-tags": { latest }, versions: byVersion(), time });
}

const server = http.createServer((request, response) => {
  const body = answer(request.url);
  response.writeHead(body ? 200 : 404, { "cache-control": "no-store" }).end(body || "{}");
});
server.listen(0, "127.0.0.1", () => console.log(address()));
// It ends with the test that started it, however that ends.
process.stdin.on("end", () => process.exit()).resume();
