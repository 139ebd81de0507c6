import type { Stage } from "../../workflows/contract/batch.js";
import type { Json } from "../../workflows/contract/blob.js";
import type { Listing } from "../../workflows/contract/listing.js";
import type { RunResult } from "../runs/types.js";

/** The result of a row's latest run, with the row's cells by column. */
export type RowResult<Output = Json> = RunResult<Output> & { row: Record<string, string> };

/** Where a batch stands, in numbers. */
export interface BatchProgress {
  id: string;
  /** `success` only if every row succeeded. */
  status: Listing["status"];
  total: number;
  /** Each row is in one of these. `waiting` is for a person. */
  counts: Record<Stage | "running", number>;
  /** Of the attempts that are over. */
  costUsd?: number;
  /** Why it is paused. */
  message?: string;
  out?: string;
}

export interface BatchResult<Output = Json> extends BatchProgress {
  /** Those that have ended or wait for a person, in the order of the table. */
  rows: RowResult<Output>[];
}
