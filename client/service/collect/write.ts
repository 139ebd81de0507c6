import { join } from "node:path";
import { collectedRows, type Cells } from "../../../activities/collect/chunks.js";
import { messageOf } from "../../../common/errors.js";
import { foldName } from "../../../common/placeholders.js";
import type { Settings } from "../../../common/settings.js";
import type { Services } from "../../../worker/services.js";
import type { CollectedRows, Collection } from "../../../workflows/contract/collect.js";
import { LumenError } from "../../../workflows/contract/error.js";
import { rootOf } from "../../../workflows/contract/queues.js";
import { Task } from "../../../workflows/contract/task.js";
import { cellOf, writeJsonLines, writeTable, type Cell } from "../../tables/write.js";
import { rowsOf } from "../batch/rows.js";
import type { BatchSnapshot } from "../batch/snapshot.js";
import type { RunInfo } from "../temporal/lookup.js";
import type { RunResult } from "../types.js";

/** Also with no rows, so that an earlier run's file is not taken for this one's. */
export async function writeRowsOfRun(
  settings: Settings,
  { id, listing }: RunInfo,
  { status }: Pick<RunResult, "status">,
  collected: Collection | undefined,
  to?: string,
): Promise<CollectedRows | undefined> {
  const task = listing && (await settings.store.findJson(listing.task, Task));
  // A batch's rows share one file, which the batch writes.
  if (!task?.collect || (task.template && id !== rootOf(id))) return undefined;
  const path = to ?? pathOf(settings, id, task);
  await writeRows(id, path, task.collect.columns, collectedRows(settings.store, collected?.head));
  return { rows: collected?.count ?? 0, partial: status !== "success", path };
}

/** Those of each row's latest attempt, led by that row's key. */
export async function writeRowsOfBatch(
  services: Services,
  batch: BatchSnapshot,
  to?: string,
): Promise<CollectedRows | undefined> {
  const { id, plan } = batch;
  if (!plan.collect) return undefined;
  const written = { rows: 0, partial: false, path: to ?? pathOf(services, id, plan) };
  async function* rows(): AsyncGenerator<Cells> {
    for await (const { name, status, outcome } of rowsOf(services, batch)) {
      written.partial ||= status !== "success" && status !== "skipped";
      const { head, count = 0 } = outcome?.attempted.record?.state.collected ?? {};
      written.rows += count;
      for await (const cells of collectedRows(services.store, head)) yield [name, ...cells];
    }
  }
  const { columns } = plan.collect;
  const header = [unusedName(plan.table.key ?? "row", columns), ...columns];
  await writeRows(id, written.path, header, rows());
  return written;
}

function pathOf({ home }: Settings, id: string, { collectTo }: Task): string {
  return collectTo ?? join(home, "downloads", id, "collected.csv");
}

function unusedName(name: string, columns: string[]): string {
  const isUsed = columns.some((column) => foldName(column) === foldName(name));
  return isUsed ? unusedName(`batch ${name}`, columns) : name;
}

async function writeRows(
  id: string,
  path: string,
  header: string[],
  rows: AsyncIterable<Cells>,
): Promise<void> {
  async function* map<T>(convert: (cells: Cells) => T): AsyncGenerator<T> {
    for await (const cells of rows) yield convert(cells);
  }
  const objectOf = (cells: Cells): object =>
    Object.fromEntries(header.map((name, at) => [name, cells[at]]));
  const lineOf = (cells: Cells): Cell[] => cells.map(cellOf);
  try {
    if (/\.jsonl$/i.test(path)) await writeJsonLines(path, map(objectOf));
    else await writeTable(path, header, map(lineOf));
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new LumenError(
      "STORE_UNAVAILABLE",
      `Cannot write the collected rows to ${path} (${messageOf(error)}). Nothing is lost: mend that, and \`lumen watch ${id}\` writes them again.`,
    );
  }
}
