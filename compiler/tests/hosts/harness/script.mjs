// The words in which a test says what the person types and what the model answers, for any host.
//
// A script is a list of steps. A call is one model turn, and an array of calls is one message that
// holds them all. The first prompt is implied, and a model that has run out of turns says "Done.".
// Each call is used once, so that the record can say what became of it.

/** The person sends a prompt. */
export const prompt = (text) => ({ step: "prompt", text });

/** The person compacts the conversation. A `prompt` must follow before any more turns. */
export const compact = () => ({ step: "compact" });

/** The model ends its turn with text. */
export const say = (text) => ({ text });

/** A turn whose reply reports that the context holds this many tokens. Later replies report a small one. */
export const reporting = (tokens, step) => ({ ...turn(step), tokens });

/** A turn whose reply reports enough tokens for the host to compact by itself. */
export const overflowing = (step) => reporting("overflow", step);

export const shell = (command, extra = {}) => ({ kind: "shell", command, extra });
export const read = (path) => ({ kind: "read", path });
export const write = (path, content) => ({ kind: "write", path, content });

/** Replaces whole lines. Claude Code wants the file read first. */
export const edit = (path, before, after) => ({ kind: "edit", path, before, after });

/** Starts a subagent that follows its own steps. The brief tells its requests apart, so keep it unique. */
export const subagent = (brief, steps = [], extra = {}) => ({ kind: "subagent", brief, steps, extra });

/** Any other tool, by the host's own name for it. */
export const tool = (name, input) => ({ kind: "tool", name, input });

/** A commit that succeeds with nothing staged, so that only a hook can stop it. */
export const commit = (subject) => shell(`git commit --allow-empty -m "${subject}"`);

/** The steps cut at each thing that the person does, with the model turns that follow it. */
export function exchanges(steps) {
  const all = [];
  for (const step of steps[0]?.step ? steps : [prompt("Get on with the task."), ...steps]) {
    if (step.step) all.push({ ...step, turns: [] });
    else all.at(-1).turns.push(turn(step));
  }
  return all;
}

function turn(step) {
  if (Array.isArray(step)) return { calls: step };
  return step.kind ? { calls: [step] } : { calls: [], ...step };
}
