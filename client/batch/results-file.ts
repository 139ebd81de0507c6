import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { setImmediate as turn } from "node:timers/promises";
import writeFileAtomic from "write-file-atomic";
import { messageOf } from "../../activities/errors.js";
import type { Services } from "../../worker/services.js";
import { tick } from "../../worker/tick.js";
import { LumenError } from "../../workflows/contract/error.js";
import { checkOut } from "./out.js";
import { csvHeader, csvLine } from "./results-csv.js";
import { resultOfRow } from "./row-result.js";
import { rowsOf } from "./rows.js";
import type { BatchStanding } from "./standing.js";

/** However long the file is, rewriting it takes a tenth of the time at most. */
const REST_PER_MS_OF_WRITING = 9;
const ROWS_A_TURN = 500;

/** A CSV has every row. JSON Lines have those that have a result. */
async function writeResults(services: Services, batch: BatchStanding, out: string): Promise<void> {
  checkOut({ out, source: batch.state.terms.source });
  const isCsv = /\.csv$/i.test(out);
  const lines = isCsv ? [Buffer.from(csvHeader(batch.plan))] : [];
  for await (const row of rowsOf(services, batch)) {
    const result = await resultOfRow(services, row);
    if (isCsv) lines.push(Buffer.from(csvLine(batch.plan, row, result)));
    else if (result) lines.push(Buffer.from(`${JSON.stringify(result)}\n`));
    // This process may be the worker too, whose heartbeats must go on.
    if (row.index % ROWS_A_TURN === 0) await turn();
  }
  try {
    await mkdir(dirname(out), { recursive: true });
    await writeFileAtomic(out, Buffer.concat(lines));
  } catch (error) {
    throw new LumenError(
      "STORE_UNAVAILABLE",
      `Cannot write the results to ${out} (${messageOf(error)}). Nothing is lost: \`lumen resume ${batch.id} --out FILE\` writes them again.`,
    );
  }
}

/** Keeps a results file close behind its batch. Disposing of it writes the latest standing. */
export class ResultsFile implements AsyncDisposable {
  private unwritten: BatchStanding | undefined;
  private writing: Promise<void> | undefined;
  private readonly closing = new AbortController();

  /** Without `out`, the results go where the batch says, if anywhere. */
  constructor(
    private readonly services: Services,
    private readonly out: string | undefined,
    private readonly warn: (problem: string) => void,
  ) {}

  update(batch: BatchStanding): void {
    this.unwritten = batch;
    this.writing ??= this.catchUp().finally(() => (this.writing = undefined));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.closing.abort();
    await this.writing;
    await this.write();
  }

  private async catchUp(): Promise<void> {
    while (this.unwritten && !this.closing.signal.aborted) {
      const start = performance.now();
      try {
        await this.write();
      } catch (error) {
        // The rows go on: a spreadsheet may have the file open for a while.
        return this.warn(messageOf(error));
      }
      await tick((performance.now() - start) * REST_PER_MS_OF_WRITING, this.closing.signal);
    }
  }

  private async write(): Promise<void> {
    const batch = this.unwritten;
    const out = this.out ?? batch?.state.terms.out;
    if (batch && out) await writeResults(this.services, batch, out);
    if (this.unwritten === batch) this.unwritten = undefined;
  }
}
