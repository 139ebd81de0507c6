// The placeholder rules: where a typed text came from, and what it is for another row.
import { z } from "zod";
import type { Task } from "../../../workflows/contract/task.js";

export type Template = NonNullable<Task["template"]>;

const PLACEHOLDER = /(\{\{[^{}]+\}\})/;
const LETTER = /^[\p{L}\p{N}]$/u;
/** Typed as it stands, it does not show whether the model puts the day or the month first. */
const EVEN_DATE = /^(\d{4}\D)?(\d\d?)\D\2(\D\d{2,4})?$/;

export const Wording = z.object({
  /** Each piece of the template that the text may have been. A row must make them all agree. */
  readings: z.array(z.string()).min(1),
  /** The forms of text that the model has been seen to type unchanged. */
  shapes: z.array(z.string()),
  /** The Enter or Tab that followed. */
  ending: z.string(),
});
export type Wording = z.infer<typeof Wording>;

/** A task that is no row, or whose instruction has been added to, is its own template. */
export function templateOf({ template, instruction, startUrl }: Task): Template {
  const holds = template && fill(template.instruction, template.values) === instruction;
  return holds ? template : { instruction, startUrl, values: {} };
}

/** Undefined unless the task itself gives the text. A secret is given as its placeholder. */
export function wordingOf(
  typed: string,
  template: Template,
  secrets: string[] = [],
): Wording | undefined {
  const [, text = "", ending = ""] = /^(.*?)([\n\t]*)$/s.exec(typed) ?? [];
  if (/[\n\r\t]/.test(text)) return undefined;
  const isGiven = text === "" || secrets.some((name) => text === `{{${name}}}`);
  const readings = isGiven ? [text] : readingsOf(text, template);
  const isFromRow = readings.some((reading) => columnsIn(reading, template).length > 0);
  if (readings.length === 0 || (isFromRow && EVEN_DATE.test(text))) return undefined;
  return { readings, shapes: [shapeOf(text)], ending };
}

/** What to type for this row, unless the model might type something else. */
export function textOf(wording: Wording, template: Template): string | undefined {
  const [text = "", ...others] = wording.readings.map((reading) => fill(reading, template.values));
  const isSure = others.every((other) => other === text) && wording.shapes.includes(shapeOf(text));
  return isSure ? text + wording.ending : undefined;
}

export function columnsIn(text: string, { values }: Template): string[] {
  return text.split(PLACEHOLDER).flatMap((piece) => columnOf(piece, values) ?? []);
}

/** Whether the text is the value in another form: a date in another order, a number, capitals. */
export function isRewritten(text: string, value: string): boolean {
  const words = (of: string) => of.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const forms = [
    (of: string) => words(of).join(""),
    (of: string) =>
      words(of)
        .map((word) => word.replace(/^0+(?=\d)/, ""))
        .toSorted()
        .join(),
    (of: string) => (/\p{L}/u.test(of) ? "" : Number(of.replace(/[^\d.-]/g, "")) || ""),
  ];
  return forms.some((form) => form(value) !== "" && form(text) === form(value));
}

function readingsOf(text: string, template: Template): string[] {
  const cells = Object.entries(template.values).filter(([, value]) => value !== "");
  const alone = cells.filter(([, value]) => value === text).map(([name]) => `{{${name}}}`);
  const paired = cells.flatMap(([first, a]) =>
    cells.filter(([, b]) => `${a} ${b}` === text).map(([second]) => `{{${first}}} {{${second}}}`),
  );
  const quoted = quotationsOf(text, template);
  const readings = [...new Set([...alone, ...paired, ...quoted.filter((one) => one !== null)])];
  // Words that are both the template's and part of a value could have come from either.
  const isFromRow = readings.some((reading) => columnsIn(reading, template).length > 0);
  return quoted.includes(null) && !isFromRow ? [] : readings;
}

/** The template's words at each place where the instruction has the text; null if it cuts a value. */
function quotationsOf(text: string, { instruction, values }: Template): (string | null)[] {
  let filled = "";
  // For each offset in the instruction that is not inside a value, the offset in the template.
  const offsets = new Map<number, number>();
  let read = 0;
  for (const piece of instruction.split(PLACEHOLDER)) {
    const isValue = columnOf(piece, values) !== undefined;
    for (let at = 0; at < (isValue ? 1 : piece.length); at++) {
      offsets.set(filled.length + at, read + at);
    }
    filled += fill(piece, values);
    read += piece.length;
  }
  offsets.set(filled.length, read);

  const splitsWord = (at: number) => [at - 1, at].every((i) => LETTER.test(filled[i] ?? ""));
  const quotations: (string | null)[] = [];
  for (let at = filled.indexOf(text); at >= 0; at = filled.indexOf(text, at + 1)) {
    if (splitsWord(at) || splitsWord(at + text.length)) continue;
    const [start, end] = [offsets.get(at), offsets.get(at + text.length)];
    quotations.push(
      start === undefined || end === undefined ? null : instruction.slice(start, end),
    );
  }
  return quotations;
}

/** A value in a new form may be one that the model would rewrite: 1,200 after 950, abc after ABC. */
function shapeOf(text: string): string {
  if (/[\n\r\t]/.test(text)) return "keys";
  if (/\p{L}/u.test(text)) return /\p{Ll}/u.test(text) ? "text" : "capitals";
  return text.replace(/^\d{4}(?=[-/.]\d+[-/.])/, "year").replace(/\p{N}+/gu, "9");
}

function fill(text: string, values: Template["values"]): string {
  const filled = text.split(PLACEHOLDER).map((piece) => {
    const column = columnOf(piece, values);
    return column === undefined ? piece : values[column];
  });
  return filled.join("");
}

function columnOf(piece: string, values: Template["values"]): string | undefined {
  const name = /^\{\{([^{}]+)\}\}$/.exec(piece)?.[1]?.trim();
  return name !== undefined && Object.hasOwn(values, name) ? name : undefined;
}
