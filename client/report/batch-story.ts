import { conclude, standingOf } from "../../activities/tasks/index.js";
import type { Services } from "../../worker/services.js";
import { Observation } from "../../workflows/contract/browser.js";
import type { Conclusion } from "../../workflows/contract/result.js";
import { NO_USAGE } from "../../workflows/contract/usage.js";
import { rowsOf, type RowState } from "../batch/rows.js";
import { readBatch } from "../batch/standing.js";
import { pauseDetails } from "../runs/hydrate.js";
import { summaryOf } from "../runs/list.js";
import type { Located } from "../runs/locate.js";
import type { PauseDetails } from "../runs/types.js";
import type { Screenshot } from "./chapters.js";
import { isUnattended, taskOf, type Story } from "./run-story.js";

/** Those that need attention first. */
export const ROW_ORDER: readonly RowState["status"][] = [
  "paused",
  "needsReview",
  "failure",
  "maxSteps",
  "budget",
  "running",
  "cancelled",
  "success",
  "pending",
];

const NO_TALLY = { steps: 0, replayedSteps: 0, usage: NO_USAGE, activeMs: 0 };

export interface RowStory extends RowState {
  conclusion?: Conclusion;
  pause?: PauseDetails;
  /** The last screen of a row that needs attention. */
  screenshot?: Screenshot;
}

export interface BatchStory extends Story {
  /** Of every row, also of those that are not in `rows`. Empty once the batch has been pruned. */
  statuses: RowState["status"][];
  rows: RowStory[];
  costUsd?: number;
  /** Why it is paused. */
  message?: string;
}

export function needsAttention(status: RowState["status"]): boolean {
  return ROW_ORDER.indexOf(status) < ROW_ORDER.indexOf("running");
}

export async function batchStoryOf(
  services: Services,
  found: Located,
  { from = 0, to = Infinity } = {},
): Promise<BatchStory> {
  const task = await taskOf(services, found);
  const { status, title, costUsd } = await summaryOf(services, found);
  const batch = task && (await readBatch(services, found.id));
  const states: RowState[] = [];
  if (batch) for await (const row of rowsOf(services, batch)) states.push(row);
  states.sort((a, b) => ROW_ORDER.indexOf(a.status) - ROW_ORDER.indexOf(b.status));
  const rows: RowStory[] = [];
  for (const state of states.slice(from, to)) rows.push(await rowStoryOf(services, state));
  return {
    found,
    status: status === "idle" ? "paused" : status,
    instruction: task?.instruction ?? title,
    task,
    resumeId: isUnattended(services, found) ? found.id : undefined,
    statuses: states.map((state) => state.status),
    rows,
    costUsd,
    message: batch?.pause?.message,
  };
}

async function rowStoryOf({ store }: Services, row: RowState): Promise<RowStory> {
  if (!row.outcome) return row;
  const { ending } = row.outcome;
  const { record } = row.outcome.attempted;
  const standing = { tally: NO_TALLY, ...(record && standingOf(record)), ending };
  const seen = needsAttention(row.status) ? record?.state.seat.observation : undefined;
  return {
    ...row,
    conclusion: await conclude(store, row.id, standing),
    pause: ending.pause && (await pauseDetails(store, ending.pause)),
    screenshot: seen ? ((await store.findJson(seen, Observation)) ?? {}) : undefined,
  };
}
