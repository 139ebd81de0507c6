import { z } from "zod";

/** `SCOPE/HASH`: the id of the root run, then a hash of the content. Equal content, equal key. */
export const BlobKey = z.string().regex(/^[\w.@-]+\/[0-9a-f]{32}$/);
export type BlobKey = z.infer<typeof BlobKey>;

export const StoredFile = z.object({ name: z.string(), blob: BlobKey });
export type StoredFile = z.infer<typeof StoredFile>;

export const Json = z.json();
export type Json = z.infer<typeof Json>;
