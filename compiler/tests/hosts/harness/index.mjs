// What a test imports.

export { claude, claudeCommand } from "./claude.mjs";
export { codex } from "./codex.mjs";
export * from "./expect.mjs";
export { gemini } from "./gemini.mjs";
export { scratch } from "./project.mjs";
export * from "./script.mjs";
