// `npx vitest run --config test/report/bench.config.js`
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import { chaptersOf } from "../../client/report/chapters.js";
import { timesOf } from "../../client/report/time.js";
import { RunView } from "../../client/report/views/run.js";
import { reportOf } from "../../client/report/write.js";
import { NO_USAGE } from "../../workflows/contract/usage.js";
import { dependenciesIn, scratch } from "../support/activities.js";
import { startViewer } from "./viewer.js";

const STEPS = 1000;
const viewport = { width: 1280, height: 720 };

/** A page full of text, scrolled one pixel further at each step. */
async function eventsIn(store) {
  const lines = Array.from({ length: 43 }, (_, line) => {
    const words = `Invoice ${line * 7919} for a brass desk lamp, paid on day ${line}. `.repeat(2);
    return `<text x="60" y="${line * 40}" font-size="18" font-family="sans-serif">${words}</text>`;
  });
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="1280" height="1720">${lines.join("")}</svg>`;
  const drawing = sharp(Buffer.from(svg)).flatten({ background: "white" }).raw();
  const { data, info: raw } = await drawing.toBuffer({ resolveWithObject: true });
  const stepAt = async (_, index) => {
    const screen = sharp(data, { raw }).extract({ left: 0, top: index, ...viewport });
    const image = await store.put("long", await screen.png({ compressionLevel: 1 }).toBuffer());
    const tally = { usage: NO_USAGE, activeMs: index * 1000 };
    return [
      { type: "step_start", url: "https://shop.test/invoices", tally },
      { type: "screenshot", image, viewport },
      { type: "thinking", text: "The invoice is further down the list. ".repeat(5) },
      { type: "action", action: { type: "click", x: index, y: 300 } },
      { type: "action_result", ok: true, outcome: "performed" },
    ].map((event) => ({ ...event, runId: "long", step: index + 1, at: index * 1000 }));
  };
  return (await Promise.all(Array.from({ length: STEPS }, stepAt))).flat();
}

test(`a report of ${STEPS} steps`, async () => {
  const dir = await scratch();
  const { store } = dependenciesIn(dir);
  const events = await eventsIn(store);
  const story = {
    found: { id: "long", startedAt: new Date() },
    status: "running",
    instruction: "Find the invoice",
    tally: { steps: STEPS, usage: NO_USAGE },
    chapters: chaptersOf(events),
    times: timesOf(events, 0, STEPS * 1000),
    relatives: [],
  };
  const before = process.cpuUsage();
  const html = await reportOf(store, "long", RunView({ story }));
  const { user, system } = process.cpuUsage(before);
  await writeFile(join(dir, "long.html"), html);

  const viewer = await startViewer();
  onTestFinished(viewer.close);
  await viewer.cdp.Performance.enable({ timeDomain: "threadTicks" });
  await viewer.open(pathToFileURL(join(dir, "long.html")).href);
  const { metrics } = await viewer.cdp.Performance.getMetrics();
  expect(await viewer.texts(".step h3")).toHaveLength(STEPS);
  console.log({
    megabytes: html.length / 1e6,
    writingCpuSeconds: (user + system) / 1e6,
    openingCpuSeconds: metrics.find(({ name }) => name === "TaskDuration").value,
    ...(await viewer.evaluate(`({
      firstPaintMs: performance.getEntriesByName("first-contentful-paint")[0]?.startTime,
      loadedMs: performance.getEntriesByType("navigation")[0].loadEventStart,
    })`)),
  });
});
