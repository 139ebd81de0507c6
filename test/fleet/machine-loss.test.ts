import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import { expect, test } from "vitest";
import { processesWith, signalAll } from "../support/command.js";
import { historiesOf, textIn } from "../support/history.js";
import { startLumen, startScene, uniqueId } from "../support/lumen.js";
import { interrupting, isAboutToOrder, orders, received, shop, shopper } from "../support/pages.js";
import { startS3 } from "../support/seaweed.js";

const newKey = () => randomBytes(32).toString("hex");

test("a run outlives its machine through S3, still logged in, with nothing readable at rest", async () => {
  const shared = { ...(await startS3()), LUMEN_ENCRYPTION_KEY: newKey() };
  const queue = uniqueId("queue");
  const brain = interrupting(shopper, isAboutToOrder, async () => {
    await second.worker(queue);
    await doomed.kill();
    signalAll(processesWith(first.home));
    await rm(first.home, { recursive: true, maxRetries: 10 });
  });
  const { lumen, site, model, id, task } = await startScene({ routes: shop(), brain, env: shared });
  const [first, second] = [
    await startLumen({ env: { ...shared, ...model.env } }),
    await startLumen({ env: { ...shared, ...model.env } }),
  ];
  const doomed = await first.worker(queue);

  expect(await lumen.run(task("--task-queue", queue))).toMatchObject({
    code: 0,
    stdout: "Ordered a lamp\n",
  });

  expect(orders(site)).toEqual(["lamp"]);
  expect(received(site, "/login")).toHaveLength(1);
  const { client, store } = await lumen.services();
  const history = textIn(await historiesOf(client, id));
  for (const words of ["Do the job", site.url]) expect(history).not.toContain(words);
  const { task: key } = (await client.workflow.getHandle(id).describe()).memo.listing;
  expect(await store.getText(key)).toContain("Do the job");
  expect((await store.backend.read(key)).toString()).not.toContain("Do the job");

  const wrongKey = await lumen.run(["show", id], { LUMEN_ENCRYPTION_KEY: newKey() });
  expect(wrongKey).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^lumen: .*LUMEN_ENCRYPTION_KEY.*\n$/),
  });
  const rotated = await lumen.run(["show", id], {
    LUMEN_ENCRYPTION_KEY: `${newKey()},${shared.LUMEN_ENCRYPTION_KEY}`,
  });
  expect(rotated.stdout).toContain("Ordered a lamp");

  expect((await store.backend.folders()).map(({ name }) => name)).toEqual([id]);
  await store.backend.removeFolder(id);
  expect(await store.backend.read(key)).toBeUndefined();
});
