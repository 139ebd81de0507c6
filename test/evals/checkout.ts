import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { getMimeType } from "hono/utils/mime";
import { z } from "zod";
import { hasCode, messageOf } from "../../common/errors.js";
import { invalidOptions } from "../../build/workflows/contract/error.js";

/** A path in the user's checkout of a suite. `remedy` says what to do if it is not there. */
export function inCheckout(checkout, path, remedy) {
  const whole = resolve(checkout, path);
  if (!existsSync(whole)) throw invalidOptions(`There is no ${whole}: ${remedy}.`);
  return whole;
}

/** A file that a page loads. The agent cannot open it as a page, to read an app's code or data. */
export async function asset(folder, { path, isPage }) {
  if (isPage) return undefined;
  try {
    // A URL's path has no `..` left in it, and is not decoded here, so it stays within the folder.
    const body = await readFile(join(folder, path));
    return { body, type: getMimeType(path) ?? "application/octet-stream" };
  } catch (error) {
    if (!hasCode(error, "ENOENT", "EISDIR", "ENOTDIR")) throw error;
  }
}

/** Has a page call `pageFunction` before its own scripts. It can use nothing from outside itself. */
export function withScript(html, pageFunction, ...args) {
  const json = JSON.stringify(args).replaceAll("<", "\\u003c");
  // The loader that runs this file wraps named functions in `__name`.
  const script = `<script>{const __name = (f) => f; (${pageFunction})(...${json})}</script>`;
  return html.replace(/^(?:.*?<head\b[^>]*>|\s*<!doctype[^>]*>|)/is, (start) => start + script);
}

/** A suite's own list of tasks, which `parse` makes of the file's text. */
export async function parseTasks(path, Task, parse) {
  const text = await readFile(path, "utf8");
  try {
    return z.array(Task).min(1).parse(parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw invalidOptions(`${path} is not a list of tasks as this suite knows them: ${cause}`);
  }
}
