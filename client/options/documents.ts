import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import iconv from "iconv-lite";
import type { z } from "zod";
import { hasCode, messageOf } from "../../activities/errors.js";
import { invalidOptions } from "../../workflows/contract/error.js";
import { plainly } from "./parse.js";

export async function readUserFile(path: string): Promise<Buffer> {
  try {
    return await readFile(path);
  } catch (error) {
    if (hasCode(error, "ENOENT")) throw invalidOptions(`There is no file ${path}: check the path.`);
    throw invalidOptions(`Cannot read ${path} (${messageOf(error)}): name a readable file.`);
  }
}

/** UTF-8, UTF-16 with its mark, or else what Windows calls ANSI. */
export function decodeText(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  return isUtf8(bytes) ? new TextDecoder().decode(bytes) : iconv.decode(bytes, "windows-1252");
}

/** Reads YAML, and so JSON too. */
export async function readDocument(path: string): Promise<unknown> {
  const { parseDocument } = await import("yaml");
  const document = parseDocument(decodeText(await readUserFile(path)));
  const [fault] = document.errors;
  if (!fault) return document.toJS();
  const where = fault.message.split("\n", 1)[0]?.replace(/:$/, "");
  throw invalidOptions(`${path} is not valid YAML or JSON (${where}): mend it there.`);
}

/** `source` is what the user calls the value: a file's path, or an option's name. */
export function checkShape<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  source: string,
): z.output<Schema> {
  const { data, error } = schema.safeParse(value, { error: plainly });
  const [issue] = error?.issues ?? [];
  if (!issue) return data as z.output<Schema>;
  const place = issue.path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`));
  throw invalidOptions(
    `In ${source}, ${place.join("").replace(/^\./, "") || "the whole"} ${issue.message}.`,
  );
}
