import type { Services } from "../../../../worker/services.js";
import type { BatchEngagement } from "../../../batch/launch.js";
import { resultOfRow } from "../../../batch/row-result.js";
import { rowsOf } from "../../../batch/rows.js";
import { progressOf, seeThrough } from "../../../batch/see-through.js";
import type { BatchStanding } from "../../../batch/standing.js";
import { conduct, type Conducting } from "../../conduct.js";
import { exitCodeOf } from "../../exit.js";
import { oneLine, print, printJson, say } from "../../terminal.js";
import { countsInWords, progressBar, waysOn } from "./words.js";

const FAILURES_SHOWN = 10;

/** Sees a batch through on the terminal, and returns the exit code. */
export function conductBatch(engagement: BatchEngagement, conducting: Conducting): Promise<number> {
  const { target, out } = engagement;
  return conduct(engagement, conducting, async (services, line, signal) => {
    const bar = progressBar();
    const batch = await seeThrough(services, target.id, {
      signal,
      out,
      show(standing) {
        if (standing.isOpen) line.status(bar(progressOf(standing)));
      },
      warn: (problem) => line.remark(problem),
    });
    line.clear();
    const progress = progressOf(batch, out);
    for await (const failure of failuresOf(services, batch)) say(failure);
    if (conducting.json) printJson(progress);
    else print(`${progress.status}: ${countsInWords(progress)}`);
    if (progress.out) say(`The results: ${progress.out}`);
    for (const way of await waysOn(services, batch)) say(way);
    return exitCodeOf(batch.status);
  });
}

async function* failuresOf(services: Services, batch: BatchStanding): AsyncGenerator<string> {
  const rows = rowsOf(
    services,
    batch,
    ({ entry }) => entry?.stage === "failed" || entry?.stage === "needsReview",
  );
  let shown = 0;
  for await (const row of rows) {
    if (shown++ === FAILURES_SHOWN) return yield `More are in \`lumen show ${batch.id}\`.`;
    const result = await resultOfRow(services, row);
    yield oneLine(`${row.id} ${row.status}: ${result?.error?.message ?? result?.result}`, 400);
  }
}
