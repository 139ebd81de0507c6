import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { downloadTemporal, TEMPORAL_ARCHIVE } from "../../worker/download.js";
import { scratch } from "../support/activities.js";
import { startSite } from "../support/site.js";

async function serveRelease(sumOf) {
  const dir = await scratch();
  await writeFile(join(dir, "temporal"), "#!/bin/sh\necho installed\n", { mode: 0o755 });
  const archive = execFileSync("tar", ["-cz", "temporal"], { cwd: dir });
  return startSite({
    "/checksums.txt": (_, response) =>
      void response.end(`${sumOf(archive)}  ${TEMPORAL_ARCHIVE}\n`),
    [`/${TEMPORAL_ARCHIVE}`]: (_, response) => void response.end(archive),
  });
}

test("a downloaded Temporal CLI is installed when its checksum is right", async () => {
  const { url } = await serveRelease((archive) =>
    createHash("sha256").update(archive).digest("hex"),
  );
  const tools = await scratch();
  await downloadTemporal(tools, AbortSignal.timeout(30_000), url);
  expect(execFileSync(join(tools, "bin", "temporal")).toString()).toBe("installed\n");
  expect(await readdir(tools)).toEqual(["bin"]);
});

test("one whose checksum is wrong is not", async () => {
  const { url } = await serveRelease(() => "0".repeat(64));
  const tools = await scratch();
  await expect(downloadTemporal(tools, AbortSignal.timeout(30_000), url)).rejects.toThrow(
    "checksum",
  );
  expect(await readdir(tools)).toEqual([]);
});
