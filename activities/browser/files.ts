import { readFile, rm, writeFile } from "node:fs/promises";
import { extname, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { hasCode, unlessCode } from "../../common/errors.js";

const LONGEST_STEM_BYTES = 180;

/** A name that stays in its folder, is not hidden, and fits any file system. */
export function safeName(suggested: string): string {
  const name = suggested
    .replace(/[\p{Cc}\p{Cf}\p{Cs}/\\:*?"<>|]/gu, "_")
    .replace(/^[.\s]+|[.\s]+$/g, "");
  const extension = extname(name).length <= 12 ? extname(name) : "";
  const stem = Array.from(name.slice(0, name.length - extension.length)).slice(
    0,
    LONGEST_STEM_BYTES,
  );
  while (Buffer.byteLength(stem.join("")) > LONGEST_STEM_BYTES) stem.pop();
  return (stem.join("") || "download") + extension;
}

/**
 * Saves a file whole, and over no other: a like name gets a number. The same content under the same
 * name is the same file, so that a second try after a crash makes no copy.
 */
export async function keepFile(
  folder: string,
  wanted: string,
  content: Buffer,
): Promise<{ name: string; path: string }> {
  const extension = extname(wanted);
  const stem = wanted.slice(0, wanted.length - extension.length);
  for (let copy = 1; ; copy++) {
    const name = copy === 1 ? wanted : `${stem} (${copy})${extension}`;
    const path = resolve(folder, name);
    if ((await create(path, content)) || (await holds(path, content))) return { name, path };
  }
}

/** The empty file reserves the name against other runs that share the folder. */
async function create(path: string, content: Buffer): Promise<boolean> {
  try {
    await writeFile(path, "", { flag: "wx" });
  } catch (error) {
    if (hasCode(error, "EEXIST")) return false;
    throw error;
  }
  try {
    await writeFileAtomic(path, content);
    return true;
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  }
}

async function holds(path: string, content: Buffer): Promise<boolean> {
  const held = await unlessCode(["EISDIR", "EACCES", "ENOENT"], readFile(path));
  return held?.equals(content) ?? false;
}
