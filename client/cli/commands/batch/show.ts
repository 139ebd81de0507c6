import { conclude, standingOf } from "../../../../activities/tasks/index.js";
import type { Services } from "../../../../worker/services.js";
import { stageOf } from "../../../../activities/batch/entries.js";
import { rowsOf, type RowState } from "../../../batch/rows.js";
import { progressOf } from "../../../batch/see-through.js";
import { readBatch } from "../../../batch/standing.js";
import type { BatchProgress } from "../../../batch/types.js";
import { pauseDetails } from "../../../runs/hydrate.js";
import { pauseOf } from "../../../runs/inspect.js";
import type { Located } from "../../../runs/locate.js";
import { pauseInWords } from "../../../words.js";
import { dollars, oneLine, print, printJson, table } from "../../terminal.js";
import { countsInWords, waysOn } from "./words.js";

/** More would scroll away. `--json` has them all. */
const ROWS_SHOWN = 1000;

type Shown = Omit<RowState, "outcome"> & { result?: string };

export async function showBatch(services: Services, found: Located, json?: boolean): Promise<void> {
  const read = await readBatch(services, found.id);
  const pause = read.pause ?? (read.isOpen ? await pauseOf(services, found) : undefined);
  const batch = pause ? { ...read, status: "paused" as const, pause } : read;
  const rows: Shown[] = [];
  for await (const { outcome, ...row } of rowsOf(services, batch)) {
    rows.push({ ...row, result: outcome && (await wordsOf(services, outcome)) });
  }
  const progress = { ...progressOf(batch), counts: countsOf(rows) };
  if (json) return printJson({ ...progress, rows });

  const notable =
    rows.length > ROWS_SHOWN
      ? rows.filter(({ status }) => status !== "success" && status !== "pending")
      : rows;
  const lines = notable
    .slice(0, ROWS_SHOWN)
    .map(({ name, status, runs, costUsd, result = "" }) => [
      oneLine(name),
      status,
      String(runs.length || ""),
      costUsd === undefined ? "" : dollars(costUsd),
      oneLine(result, 100),
    ]);
  const left = rows.length - lines.length;
  const more = left > 0 ? `\n${left} more rows are in \`lumen show ${batch.id} --json\`.` : "";
  const parts = [
    `${batch.id}: ${batch.state.title}`,
    table([["ROW", "STATUS", "RUNS", "COST", "RESULT"], ...lines]) + more,
    [`${progress.status}: ${countsInWords(progress)}`, ...(await waysOn(services, batch))].join(
      "\n",
    ),
  ];
  print(parts.join("\n\n"));
}

/** From the rows, which know of answers that no worker has recorded yet. */
function countsOf(rows: Shown[]): BatchProgress["counts"] {
  const counts = { waiting: 0, succeeded: 0, failed: 0, needsReview: 0, running: 0, pending: 0 };
  for (const { status } of rows) {
    counts[status === "running" || status === "pending" ? status : stageOf({ status })]++;
  }
  return counts;
}

async function wordsOf(
  { store }: Services,
  { attempted, ending }: NonNullable<RowState["outcome"]>,
): Promise<string | undefined> {
  if (ending.pause) return pauseInWords(await pauseDetails(store, ending.pause));
  if (!attempted.record) return ending.error?.message;
  const { result, error } = await conclude(store, attempted.id, {
    ...standingOf(attempted.record),
    ending,
  });
  return error?.message ?? result;
}
