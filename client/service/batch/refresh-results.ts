import { readFile } from "node:fs/promises";
import { messageOf, unlessMissing, unlessThrown } from "../../../common/errors.js";
import type { Services } from "../../../worker/services.js";
import { LumenError } from "../../../workflows/contract/error.js";
import { rootOf } from "../../../workflows/contract/queues.js";
import { readTable } from "../../tables/read.js";
import { resumeIdOf } from "../status.js";
import { getRun } from "../temporal/lookup.js";
import { ResultsFile } from "./results-file.js";
import { resultsHeader } from "./results-table.js";
import { readBatch, type BatchSnapshot } from "./snapshot.js";

/** Rewrites the results file after a change, if the id is a batch that no process is following. */
export async function refreshResults(services: Services, id: string): Promise<void> {
  const report = (problem: string): void => services.logs.history.error({ runId: id }, problem);
  try {
    const info = await getRun(services, id);
    const isFollowed = info.isOpen && info.isPrivate && !resumeIdOf(services, info);
    if (info.kind !== "batch" || isFollowed) return;
    const batch = await readBatch(services, id);
    const { out } = batch.state.terms;
    if (!out || !(await isOwnFile(batch, out))) return;
    await using results = new ResultsFile(services, out, report);
    results.update(batch);
  } catch (error) {
    // The change itself has been made, and must not be reported as failed.
    report(`The results file may be out of date: ${messageOf(error)}`);
  }
}

/** The file may be on another machine, or another batch may have taken it over. */
async function isOwnFile(batch: BatchSnapshot, path: string): Promise<boolean> {
  const ids = await (/\.jsonl$/i.test(path) ? idsInLines(path) : idsInTable(path, batch));
  return ids?.every((id) => !id || rootOf(id) === batch.id) ?? false;
}

async function idsInLines(path: string): Promise<string[] | undefined> {
  const text = await unlessMissing(readFile(path, "utf8"));
  return text
    ?.split("\n")
    .filter(Boolean)
    .map((line) => String(JSON.parse(line).id));
}

/** Undefined for a file that is missing, or that lacks this batch's columns. */
async function idsInTable(path: string, { plan }: BatchSnapshot): Promise<string[] | undefined> {
  const header = resultsHeader(plan);
  const table = await unlessThrown(LumenError, readTable(path, header));
  if (!table) return undefined;
  const at = table.columns.indexOf(header.findLast((name) => /^(lumen\.)*id$/.test(name)) ?? "");
  return table.rows.map(({ cells }) => cells[at] ?? "");
}
