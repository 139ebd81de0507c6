import { join } from "node:path";
import { ApplicationFailure } from "@temporalio/common";
import { unlessThrown } from "../../common/errors.js";
import type { Settings } from "../../common/settings.js";
import { writeDurably } from "../../common/store/folder.js";
import type { Store } from "../../common/store/store.js";
import type { BlobKey } from "../../workflows/contract/blob.js";

const SIGNATURES = { "image/png": "89504e47", "image/jpeg": "ffd8ff" };

/** Undefined for a blob that is gone or damaged, and for any that is no picture, such as cookies. */
export async function findPicture(
  store: Store,
  key: BlobKey,
): Promise<{ bytes: Buffer; mediaType: string } | undefined> {
  const bytes = await unlessThrown(ApplicationFailure, store.find(key));
  const start = bytes?.toString("hex", 0, 4) ?? "";
  const [mediaType] = Object.entries(SIGNATURES).find(([, mark]) => start.startsWith(mark)) ?? [];
  return bytes && mediaType ? { bytes, mediaType } : undefined;
}

/** A copy that an image viewer can open, beside the run's other files. */
export async function screenshotFile({ home, store }: Settings, key: BlobKey): Promise<string> {
  const path = join(home, "downloads", `${key}.png`);
  await writeDurably(path, await store.get(key));
  return path;
}
