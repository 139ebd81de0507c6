import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { startScene } from "../support/lumen.js";
import { orders, shop, shopper } from "../support/pages.js";

/** Temporal's SDK by default ends workflow code that has not returned in 5 s. */
const FREEZE_MS = 5500;

test("a process that freezes in the middle of a workflow's code goes on when it wakes", async () => {
  const { lumen, site, task } = await startScene({ routes: shop(), brain: shopper });
  const preload = JSON.stringify(join(import.meta.dirname, "stall.cjs"));
  const { child, done } = lumen.start(task(), { NODE_OPTIONS: `--require ${preload}` });
  await expect.poll(() => readFile(`/proc/${child.pid}/status`, "utf8")).toContain("(stopped)");

  await sleep(FREEZE_MS);
  child.kill("SIGCONT");

  expect(await done).toMatchObject({ code: 0, stdout: "Ordered a lamp\n" });
  expect(orders(site)).toEqual(["lamp"]);
});
