import { strictEqual } from "node:assert";
import { chromium } from "playwright-core";
import { CHROME, findProgram } from "../../../build/worker/programs.js";
import { serveSite } from "../../support/site.js";
import { overheadsOf, serveInstantModel, taskOf } from "../instant-model.js";
import { serveMix } from "../mix.js";
import { figure } from "../report.js";
import { mean, median } from "../statistics.js";
import { tool } from "../../support/stand-in/moves.js";

const KEYS = 60;
const STEPS = 30;
/** Each key turns the page from white to black, or back. */
const PAGE = `<input autofocus style="opacity:0.5"
  oninput="document.body.style.background = value.length % 2 ? 'black' : 'white'">`;

export async function measure(rig, { repeats = 3 }) {
  const site = rig.keep(await serveSite({ "/": PAGE }));
  const mix = rig.keep(await serveMix(STEPS));
  const movesOf = (job) =>
    job === "keys" ? [tool("hand_over", { reason: "Type" })] : mix.movesOf(job);
  let watching;
  const model = rig.keep(
    await serveInstantModel(movesOf, { onStep: ({ index }) => index === 0 && watching?.() }),
  );
  const lumen = rig.lumen(model.env);
  const { pageUrl } = await lumen.service();
  const browser = await chromium.launch({ executablePath: await findProgram(CHROME, process.env) });
  rig.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1700, height: 1000 } });

  const paused = await lumen.start([
    "run",
    taskOf("keys"),
    "--url",
    site.url,
    "--id",
    "keys",
    "--ask",
  ]).done;
  strictEqual(paused.code, 3, paused.stderr);
  await page.goto(`${pageUrl}live?id=keys`);
  await page.getByRole("button", { name: "Take over" }).click();
  await page.getByRole("button", { name: "Hand back" }).waitFor();
  const latencies = [];
  for (let count = 1; count <= KEYS; count++) {
    await page.evaluate(timeNextKey, count % 2 === 1);
    await page.keyboard.press("a");
    latencies.push(await page.evaluate("window.latency"));
    await page.waitForTimeout(100);
  }
  await page.getByRole("button", { name: "Hand back" }).click();
  await page.getByText("It has ended as success").waitFor();

  const overheads = { unwatched: [], watched: [] };
  for (let run = 0; run < repeats; run++) {
    for (const [kind, all] of Object.entries(overheads)) {
      const job = `${kind}-${run}`;
      await page.goto("about:blank");
      watching = async () => {
        if (kind === "unwatched") return;
        await page.goto(`${pageUrl}live?id=${job}`);
        await page.locator("#screen:not(.stale) canvas").waitFor();
        await page.locator("#tabs button").waitFor();
      };
      await lumen.run(mix.argsOf(job));
      await mix.check(job);
      all.push(...overheadsOf(model.stepsOf(job)));
    }
  }
  return [
    figure("from a key to its frame, median", median(latencies), "ms", { atMost: 150 }),
    figure("from a key to its frame, slowest", Math.max(...latencies), "ms"),
    figure("a step that nobody watches", mean(overheads.unwatched), "ms"),
    figure("a step that is watched", mean(overheads.watched), "ms"),
  ];
}

/** Runs in the view. From the next key until the canvas has the page's new colour. */
function timeNextKey(isBlack) {
  window.latency = new Promise((resolve) => {
    const context = document.querySelector("canvas").getContext("2d");
    let pressedAt;
    addEventListener("keydown", ({ timeStamp }) => (pressedAt = timeStamp), {
      once: true,
      capture: true,
    });
    context.drawImage = (...args) => {
      CanvasRenderingContext2D.prototype.drawImage.apply(context, args);
      if (pressedAt && context.getImageData(600, 400, 1, 1).data[0] < 128 === isBlack)
        requestAnimationFrame(() => resolve(performance.now() - pressedAt));
    };
  });
}
