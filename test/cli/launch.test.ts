import { readFile } from "node:fs/promises";
import { expect, onTestFinished, test } from "vitest";
import { BIN, startProgram } from "../support/command.js";
import { startLumen, uniqueId } from "../support/lumen.js";

test("the process that a shell starts is the one at work, with its allocator set", async () => {
  const { env } = await startLumen();
  const worker = startProgram(BIN, ["worker", "--task-queue", uniqueId()], { env });
  onTestFinished(() => worker.kill());
  await expect.poll(() => worker.output.stderr).toContain("Serving");

  const variables = await readFile(`/proc/${worker.child.pid}/environ`, "utf8");
  expect(variables.split("\0")).toContain("MALLOC_MMAP_THRESHOLD_=131072");
  expect(await worker.kill("SIGTERM")).toMatchObject({ code: 0 });
});
