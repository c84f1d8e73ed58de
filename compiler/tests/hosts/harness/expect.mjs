// Assertions on a call's outcome. They look for a passage's own words, never for nunchi's.

import assert from "node:assert/strict";

/** How many times `passage` occurs in `text`. */
export const count = (text, passage) => text.split(passage).length - 1;

/** A hook denied the call, and each passage came with it. */
export function assertDenied(outcome, ...passages) {
  assert.ok(outcome.denied, account(outcome, "was not denied"));
  assertCarries(outcome, passages);
}

/** No hook denied the call, and each passage came with it. */
export function assertRan(outcome, ...passages) {
  assert.ok(!outcome.denied, account(outcome, "was denied"));
  assertCarries(outcome, passages);
}

/** No hook denied the call, and none of the passages came with it. */
export function assertQuiet(outcome, ...passages) {
  assertRan(outcome);
  for (const passage of passages) assert.ok(!outcome.text.includes(passage), account(outcome, `brought "${passage}"`));
}

function assertCarries(outcome, passages) {
  for (const passage of passages) assert.ok(outcome.text.includes(passage), account(outcome, `lacks "${passage}"`));
}

const account = ({ call, text }, what) => `${JSON.stringify(call)} ${what}. The model got:\n${text}`;

/** Claude Code reported no hook that failed, timed out or gave an answer that it could not use. */
export function assertNoHookFault({ events }) {
  const failed = ({ subtype, outcome, level }) => (subtype === "hook_response" ? outcome !== "success" : level === "warning");
  assert.deepEqual(events.filter(failed), []);
}
