import { readFile } from "node:fs/promises";
import type { Context, Hono } from "hono";
import { builtFile } from "../../../common/package.js";
import { BlobKey } from "../../../workflows/contract/blob.js";
import { invalidOptions } from "../../../workflows/contract/error.js";
import { findPicture } from "../../service/pictures.js";
import { Attachments, TableQuery } from "../attachments.js";
import type { Ui } from "../ui.js";

const NO_PICTURE = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 320 180"><text x="160" y="94" \
fill="gray" font-family="sans-serif" font-size="12" text-anchor="middle">Screenshot not in the store</text></svg>`;

export function addFiles(app: Hono, { service }: Ui): void {
  app.get("/live.js", async (c) => {
    const script = await readFile(builtFile("client/web/live.js"), "utf8");
    return c.body(script, 200, { "content-type": "text/javascript" });
  });

  app.get("/pictures/:key{.+}", async (c) => {
    const { data: key } = BlobKey.safeParse(c.req.param("key"));
    const picture = key && (await findPicture(service.settings.store, key));
    if (!picture) return c.body(NO_PICTURE, 404, { "content-type": "image/svg+xml" });
    const headers = { "content-type": picture.mediaType, "cache-control": "private, max-age=3600" };
    return c.body(new Uint8Array(picture.bytes), 200, headers);
  });

  const files = new Attachments(service);
  const idOf = (c: Context): string => c.req.query("id") ?? "";
  app.get("/report", (c) => files.report(c, idOf(c)));
  app.get("/archive", (c) => files.archive(c, idOf(c)));
  app.get("/download", (c) => files.download(c, idOf(c), c.req.query("name") ?? ""));
  app.get("/results", (c) => {
    const { data: query } = TableQuery.strip().safeParse(c.req.query());
    if (!query) throw invalidOptions("There is no such table: use the page's own links.");
    return files.table(c, idOf(c), query);
  });
}
