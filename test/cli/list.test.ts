import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { Agent } from "../../client/index.js";
import { startLumen, uniqueId } from "../support/lumen.js";

test("runs under a missing key are listed as unreadable, with the cause, beside the others", async () => {
  const lumen = await startLumen({ env: { LUMEN_MODEL: "anthropic/claude-sonnet-5-6" } });
  const sealed = { ...lumen.env, LUMEN_ENCRYPTION_KEY: randomBytes(32).toString("hex") };
  const [plain, open, closed] = [uniqueId(), uniqueId(), uniqueId()];
  const task = { instruction: "Do the job", taskQueue: uniqueId("unserved") };
  await Agent.start({ ...task, id: plain, env: lumen.env });
  for (const id of [open, closed]) await Agent.start({ ...task, id, env: sealed });
  await (await lumen.services()).client.workflow.getHandle(closed).terminate();

  const unreadable = { status: "unreadable", problem: expect.stringMatching(/ENCRYPTION_KEY/) };
  await expect
    .poll(() => Agent.list({ env: lumen.env, limit: 1000 }))
    .toEqual(
      expect.arrayContaining([
        expect.objectContaining({ id: plain, status: "running", title: "Do the job" }),
        expect.objectContaining({ id: open, ...unreadable }),
        expect.objectContaining({ id: closed, ...unreadable, closedAt: expect.any(String) }),
      ]),
    );
  expect(await lumen.run(["list", "--status", "unreadable"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(`${open} +unreadable .*add that key to LUMEN_ENCRYPTION_KEY`),
  });
});
