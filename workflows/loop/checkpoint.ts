import type { Screen } from "../contract/browser.js";
import { isCheckpointDue, withCheckpoint } from "../rules/checkpoints.js";
import { callOnce } from "../runtime/call.js";
import { isActivityFault } from "../runtime/failures.js";
import type { Run } from "../runtime/run.js";

export async function checkpointIfDue(run: Run, screen: Screen): Promise<void> {
  const { seat, tally } = run.state;
  const now = { url: screen.url, cookieDigest: screen.cookieDigest, step: tally.steps };
  if (!isCheckpointDue(seat.checkpoint, now, run.rules.checkpointInterval)) return;
  try {
    const key = await callOnce(run, "saveCheckpoint", run.inBrowser);
    Object.assign(seat, withCheckpoint(seat, { key, ...now }));
  } catch (error) {
    // It stays due, and whatever broke it meets the next activity too.
    if (!isActivityFault(error)) throw error;
  }
}
