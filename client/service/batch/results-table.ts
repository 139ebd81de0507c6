import { isTree } from "../../../common/options/declare.js";
import { foldName } from "../../../common/placeholders.js";
import type { BatchDefinition } from "../../../workflows/contract/batch.js";
import type { Json } from "../../../workflows/contract/blob.js";
import { describeSentWrite } from "../../../workflows/contract/describe-write.js";
import { cellOf, type Cell } from "../../tables/write.js";
import { describeSettlement, failureReason } from "../describe.js";
import type { RowState } from "./rows.js";
import type { RowResult } from "./types.js";

const BEFORE_OUTPUT = ["status", "result"];
const AFTER_OUTPUT = [
  "error",
  "steps",
  "costUsd",
  "downloads",
  "id",
  "startedAt",
  "endedAt",
  "finalUrl",
  "writes",
  "settled",
];
/** Excel takes no longer cell. */
const LONGEST_XLSX_CELL = 32_767;

export interface RowWithResult {
  row: RowState;
  result: RowResult | undefined;
}

/** The row's columns, then the result's, with a column for each field of the schema. */
export function resultsHeader({ table, schema }: BatchDefinition): string[] {
  const taken = new Set(table.columns.map(foldName));
  function unique(name: string, prefix: string): string {
    if (taken.has(foldName(name))) return unique(`${prefix}.${name}`, prefix);
    taken.add(foldName(name));
    return name;
  }
  const [before = [], after = []] = [BEFORE_OUTPUT, AFTER_OUTPUT].map((names) =>
    names.map((name) => unique(name, "lumen")),
  );
  const fields = (fieldsOf(schema) ?? ["output"]).map((name) => unique(name, "output"));
  return [...table.columns, ...before, ...fields, ...after];
}

export function resultsRow(
  { table, schema }: BatchDefinition,
  { row, result }: RowWithResult,
): Cell[] {
  const { output, settled } = result ?? {};
  const fields = fieldsOf(schema)?.map((name) => (isTree(output) ? (output[name] as Json) : null));
  return [
    ...table.columns.map((column) => row.cells[column]),
    result?.status ?? row.status,
    result?.result,
    ...(fields ?? [output]),
    result && failureReason(result),
    result?.steps,
    row.costUsd?.toFixed(4),
    result?.downloads.map(({ path }) => path).join("\n"),
    row.runs.at(-1),
    result?.startedAt,
    result?.endedAt,
    result?.finalUrl,
    result?.writes.map((write) => `${write.at} ${describeSentWrite(write)}`).join("\n"),
    settled && describeSettlement(settled),
  ].map(cellOf);
}

export function fitForXlsx(cell: Cell): Cell {
  return typeof cell === "string" && cell.length > LONGEST_XLSX_CELL
    ? `${cell.slice(0, LONGEST_XLSX_CELL - 1)}…`
    : cell;
}

/** Undefined for a schema of anything but an object with named fields. */
function fieldsOf(schema: BatchDefinition["schema"]): string[] | undefined {
  if (!schema) return [];
  return isTree(schema.properties) ? Object.keys(schema.properties) : undefined;
}
