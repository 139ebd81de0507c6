import type { Screen } from "../contract/browser.js";
import type { Checkpoint, Seat } from "../contract/run.js";

export function isCheckpointDue(
  last: Checkpoint | undefined,
  now: Pick<Screen, "url" | "cookieDigest"> & { step: number },
  interval: number,
): boolean {
  if (!last || last.url !== now.url || last.cookieDigest !== now.cookieDigest) return true;
  // Each run of a session counts its steps from the start.
  return now.step < last.step || now.step - last.step >= interval;
}

export function withCheckpoint(
  seat: Seat,
  checkpoint: Checkpoint,
): Pick<Seat, "checkpoint" | "earlierCheckpoint" | "unsaved"> {
  const movedOn = seat.checkpoint?.url !== checkpoint.url;
  const earlierCheckpoint = movedOn ? seat.checkpoint : seat.earlierCheckpoint;
  return { checkpoint, earlierCheckpoint, unsaved: [] };
}

/** The last checkpoint before the current page, or on it where the run has seen no other. */
export function retreatOf(seat: Seat): Checkpoint | undefined {
  return seat.earlierCheckpoint ?? seat.checkpoint;
}
