import { basename } from "node:path";
import { z } from "zod";
import { messageOf } from "../../activities/errors.js";
import type { Store } from "../../activities/store/store.js";
import { checkSchema, unusableSchema } from "../../activities/tasks/checks.js";
import type { StoredFile } from "../../workflows/contract/blob.js";
import { invalidOptions } from "../../workflows/contract/error.js";
import { SiteTips, Task } from "../../workflows/contract/task.js";
import { checkShape, readDocument, readUserFile } from "./documents.js";
import type { Options } from "./schema.js";

/** Uploads travel through the store, so that any worker has them, also days later. */
export async function storeUploads(
  paths: string[],
  store: Store,
  scope: string,
): Promise<StoredFile[]> {
  checkUploadNames(paths);
  return Promise.all(
    paths.map(async (path) => ({
      name: basename(path),
      blob: await store.put(scope, await readUserFile(path)),
    })),
  );
}

/** The model knows a file by its name alone. */
export function checkUploadNames(paths: string[]): void {
  const names = paths.map((path) => basename(path));
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice) throw invalidOptions(`Two files to upload are named ${twice}: rename one.`);
}

export async function siteTipsOf(given: NonNullable<Options["siteKB"]>): Promise<SiteTips> {
  if (typeof given !== "string") return checkShape(SiteTips, given, "siteKB");
  return checkShape(SiteTips, await readDocument(given), given);
}

export async function jsonSchemaOf(given: NonNullable<Options["schema"]>): Promise<Task["schema"]> {
  const source = typeof given === "string" ? given : "the schema option";
  const schema = asJsonSchema(
    typeof given === "string" ? await readDocument(given) : given,
    source,
  );
  await checkSchema(schema, source);
  return schema;
}

function asJsonSchema(document: unknown, source: string): Task["schema"] {
  try {
    const plain = isZod(document) ? z.toJSONSchema(document, { io: "input" }) : document;
    return Task.shape.schema.unwrap().parse(JSON.parse(JSON.stringify(plain)));
  } catch (error) {
    const why = error instanceof z.ZodError ? "it is not an object" : messageOf(error);
    throw unusableSchema(source, why);
  }
}

/** By its mark, since the user's copy of zod may not be ours. */
export function isZod(value: unknown): value is z.ZodType {
  return value instanceof Object && "_zod" in value;
}
