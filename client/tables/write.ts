import { randomUUID } from "node:crypto";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Json } from "../../workflows/contract/blob.js";
import { invalidOptions } from "../../workflows/contract/error.js";
import { escapeFormula } from "./formulas.js";

export type Cell = string | number;

type Encoder = (rows: AsyncIterable<Cell[]>) => AsyncIterable<string | Buffer>;

/** Without it, Excel takes the file for Windows-1252. */
const BYTE_ORDER_MARK = "\ufeff";
const CSV_OPTIONS = {
  record_delimiter: "windows",
  // What a reader might take for a separator, or drop if it were not in quotes.
  quoted_match: /[;|\t\r\n]|^\s|\s$|^```|\cZ/,
} as const;

export function cellOf(value: Json | undefined): Cell {
  if (typeof value === "string" || typeof value === "number") return value;
  return value === null || value === undefined ? "" : JSON.stringify(value);
}

/**
 * Writes a table that `readTable` reads back, as `.csv` or `.xlsx` by the path's ending. The file is
 * replaced whole, or not at all if `rows` or the disk fails. No cell runs as a formula.
 */
export async function writeTable(
  path: string,
  header: string[],
  rows: AsyncIterable<Cell[]> | Iterable<Cell[]>,
): Promise<void> {
  const encode = await encoderFor(path);
  async function* lines(): AsyncGenerator<Cell[]> {
    yield header;
    yield* rows;
  }
  await replaceFile(path, encode(lines()));
}

/** One object a line. The file is replaced whole, or not at all. */
export async function writeJsonLines(path: string, objects: AsyncIterable<object>): Promise<void> {
  async function* lines(): AsyncGenerator<string> {
    for await (const object of objects) yield `${JSON.stringify(object)}\n`;
  }
  await replaceFile(path, lines());
}

async function replaceFile(path: string, content: AsyncIterable<string | Buffer>): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const temporary = join(dirname(path), `.${basename(path)}.${randomUUID()}`);
  const file = await open(temporary, "wx");
  try {
    await pipeline(content, file.createWriteStream({ flush: true }));
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}

async function encoderFor(path: string): Promise<Encoder> {
  const ending = extname(path).toLowerCase();
  if (ending === ".csv") return encodeCsv;
  if (ending === ".xlsx") return (await import("./xlsx/write.js")).encodeXlsx;
  throw invalidOptions(`Cannot write a table to ${path}: end its name in .csv or .xlsx.`);
}

async function* encodeCsv(rows: AsyncIterable<Cell[]>): AsyncGenerator<string> {
  const { stringify } = await import("csv-stringify/sync");
  yield BYTE_ORDER_MARK;
  // A NUL would make it a binary file to any reader.
  const textOf = (cell: Cell): string => escapeFormula(String(cell).replaceAll("\0", ""));
  for await (const cells of rows) yield stringify([cells.map(textOf)], CSV_OPTIONS);
}
