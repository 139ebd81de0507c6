import {
  troubleOf,
  type Attempted,
  type Entry,
  type Plan,
  type Stage,
} from "../../workflows/contract/batch.js";
import type { Answer } from "../../workflows/contract/pause.js";
import type { Ending, Status } from "../../workflows/contract/run.js";

/** How an attempt ended, also one that left no record of it. */
export function endingOf(attempted: Attempted, { once }: Pick<Plan, "once">): Ending {
  const { id, record, lost = "" } = attempted;
  const trouble = troubleOf(attempted);
  if (trouble) {
    const pause = record?.ending.pause ?? { id: `${id}#0`, reason: "trouble", message: trouble };
    return { status: "paused", pause };
  }
  if (record) return record.ending;
  if (once.length === 0) return { status: "failure", error: { code: "ABORTED", message: lost } };
  const message = `${lost} It may have sent its write: check on the site whether it took effect.`;
  return { status: "needsReview", error: { code: "NEEDS_REVIEW", message } };
}

export function stageOf({ status, pause }: { status: Status; pause?: Entry["pause"] }): Stage {
  if (status === "paused") return pause?.reason === "trouble" ? "pending" : "waiting";
  if (status === "success") return "succeeded";
  return status === "needsReview" ? "needsReview" : "failed";
}

// Each of these returns nothing for an entry that it does not apply to.

/** Only the first answer to a pause counts. */
export function answered(entry: Entry, answer: Answer): Entry | undefined {
  if (entry.stage !== "waiting" || entry.pause?.id !== answer.pauseId) return undefined;
  return { ...entry, stage: "pending", answer };
}

export function approved(entry: Entry): Entry | undefined {
  if (entry.pause?.reason !== "approval") return undefined;
  return answered(entry, { pauseId: entry.pause.id, allowed: true });
}

export function retried(entry: Entry): Entry | undefined {
  return entry.stage === "failed" ? { ...entry, stage: "pending" } : undefined;
}
