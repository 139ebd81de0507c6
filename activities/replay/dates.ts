// A cell's date, written as a site wants it.
import { createRequire } from "node:module";
import type * as Numfmt from "numfmt";
import { z } from "zod";

const require = createRequire(import.meta.url);

const ORDERS = ["ymd", "dmy", "mdy"] as const;

/** In a spreadsheet's notation. */
const FORMATS = [
  ...["/", ".", "-"].flatMap((mark) =>
    ["dd mm yyyy", "d m yyyy", "mm dd yyyy", "m d yyyy", "yyyy mm dd", "dd mm yy", "mm dd yy"].map(
      (parts) => parts.replaceAll(" ", `\\${mark}`),
    ),
  ),
  ...["d", "dd"].flatMap((day) =>
    ["mmm", "mmmm"].flatMap((month) => [`${day} ${month} yyyy`, `${month} ${day}\\, yyyy`]),
  ),
  "dddd\\, mmmm d\\, yyyy",
  "dddd\\, d mmmm yyyy",
];

/** `order` is that of the year, month and day in the cell. */
export const DateRule = z.object({ column: z.string(), order: z.enum(ORDERS), format: z.string() });
export type DateRule = z.infer<typeof DateRule>;

/** Every way in which this text may be one of these cells. */
export function dateRulesFor(text: string, cells: Record<string, string>): DateRule[] {
  return Object.entries(cells).flatMap(([column, cell]) =>
    ORDERS.filter((order) => dayOf(cell, order) !== undefined)
      .flatMap((order) => FORMATS.map((pattern) => ({ column, order, format: pattern })))
      .filter((rule) => formatDate(rule, cells) === text),
  );
}

/** Undefined if the cell is no date in that order. */
export function formatDate(rule: DateRule, cells: Record<string, string>): string | undefined {
  const day = dayOf(cells[rule.column] ?? "", rule.order);
  if (day === undefined) return undefined;
  // Loaded only now, since most runs have no date and every start would pay for it.
  const { format }: typeof Numfmt = require("numfmt");
  return format(rule.format, day);
}

/** As a spreadsheet counts days. */
function dayOf(cell: string, order: DateRule["order"]): number | undefined {
  const parts = /^(\d+)[-/.](\d+)[-/.](\d+)$/.exec(cell.trim())?.slice(1) ?? [];
  const [year = 0, month = 0, day = 0] = [..."ymd"].map((part) =>
    Number(parts[order.indexOf(part)]),
  );
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists = year > 1900 && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists ? (date.getTime() - Date.UTC(1899, 11, 30)) / 86_400_000 : undefined;
}
