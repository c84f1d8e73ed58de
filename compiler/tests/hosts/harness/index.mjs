// What a test imports.

export { claude, claudeCommand } from "./claude.mjs";
export { codex } from "./codex.mjs";
export { copilot } from "./copilot.mjs";
export * from "./expect.mjs";
export { gemini } from "./gemini.mjs";
export { opencode } from "./opencode.mjs";
export { scratch } from "./project.mjs";
export * from "./script.mjs";
