import { deepStrictEqual } from "node:assert";
import { mkdtemp, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import connect from "chrome-remote-interface";
import { chromium } from "playwright-core";
import { saveLogin } from "../../../build/activities/browser/logins.js";
import { readSettings } from "../../../build/common/settings.js";
import { CHROME, findProgram } from "../../../build/worker/programs.js";
import { JOBS } from "../../apps/jobs.js";
import { clerkScript } from "../../support/page-clerk.js";
import {
  click,
  complete,
  key,
  scroll,
  serveStandIn,
  type,
  wait,
} from "../../support/stand-in/index.js";
import { figure } from "../report.js";
import { mean, median, sum } from "../statistics.js";

const LEARNING_ROWS = 3;
/** These are entered twice more: by the script, and without `--finish-on-match`. */
const COMPARED_ROWS = 7;

export async function measure(rig, { rows = 30, app }) {
  const figures = [];
  for (const job of app ? [JOBS[app]] : Object.values(JOBS))
    figures.push(...(await measureJob(rig, job, rows)));
  return figures;
}

async function measureJob(rig, job, count) {
  const rows = Array.from({ length: count }, (_, at) => job.rowAt(at));
  const scratch = () => mkdtemp(join(rig.dir, "app-"));
  const site = await job.start({ scratch, defer: rig.defer });
  const lumen = rig.lumen({}, job.title);
  const cookies = site.cookies.map(([name, value]) => ({
    name,
    value,
    domain: "127.0.0.1",
    path: "/",
  }));
  const stored = cookies.map((cookie) => ({
    ...cookie,
    value: [cookie.value],
    httpOnly: true,
    secure: false,
  }));
  const { store } = await readSettings({ env: lumen.env });
  await saveLogin(store, "clerk", { tabs: [], cookies: stored, localStorage: [] });

  const cacheDir = await scratch();
  const batch = (some, ...flags) =>
    runBatch(rig, lumen, job, site, some, ["--cache-dir", cacheDir, ...flags]);
  const again = rows.slice(LEARNING_ROWS, LEARNING_ROWS + COMPARED_ROWS);
  const matched = await batch(rows, "--expect-text", job.expectText, "--finish-on-match");
  const scripted = await runScript(rig, job, site, again, cookies);
  const plain = await batch(again);

  const saved = await site.saved();
  const wanted = [...rows, ...again, ...again];
  const wrong = wanted.filter((row, at) => !isDeepStrictEqual(saved[at], row)).length;
  const extra = Math.max(0, saved.length - wanted.length);
  const rowMs = medianGap(matched.endedAt.slice(LEARNING_ROWS - 1));
  const scriptMs = medianGap(scripted);
  const named = (name, ...rest) => figure(`${job.title}: ${name}`, ...rest);
  return [
    named("rows saved wrong, twice or not at all", wrong + extra, "", { atMost: 0 }),
    named("first row", matched.calls[0], "calls"),
    named(`all ${count} rows`, sum(matched.calls), "calls"),
    named("a row after the third", mean(matched.calls.slice(LEARNING_ROWS)), "calls", {
      atMost: 0.2,
    }),
    named("without --finish-on-match", mean(plain.calls), "calls", { atMost: 1.2 }),
    named("a replayed row", rowMs, "ms"),
    named("a row of the Playwright script", scriptMs, "ms"),
    named("against the script", rowMs / scriptMs, "times", { atMost: 2 }),
  ];
}

const medianGap = (times) => median(times.slice(1).map((time, at) => time - times[at]));

/** One row at a time. Returns each row's model calls, and when it ended. */
async function runBatch(rig, lumen, job, { startUrl }, rows, flags) {
  const calls = rows.map(() => 0);
  const model = rig.keep(
    await serveStandIn("anthropic", async ({ text }) => {
      const at = rows.findIndex((row) => text.includes(`"${row[job.key]}"`));
      calls[at]++;
      return moveOf(await evaluateInPage(lumen.home, clerkScript(job.plan, rows[at])));
    }),
  );
  const dir = await mkdtemp(join(rig.dir, "batch-"));
  const [table, out] = ["rows.jsonl", "results.jsonl"].map((name) => join(dir, name));
  await writeFile(table, rows.map((row) => JSON.stringify(row)).join("\n"));
  const task = [
    "--task",
    job.task,
    "--url",
    startUrl,
    "--model",
    model.model,
    "--profile",
    "clerk",
  ];
  await lumen.run(["batch", table, ...task, "--concurrency", 1, "--out", out, ...flags], model.env);
  deepStrictEqual(model.refusals, []);
  const results = (await readFile(out, "utf8")).trim().split("\n");
  return { calls, endedAt: results.map((line) => Date.parse(JSON.parse(line).endedAt)) };
}

/** Returns when each row ended. */
async function runScript(rig, job, { startUrl }, rows, cookies) {
  const browser = await chromium.launch({ executablePath: await findProgram(CHROME, process.env) });
  rig.defer(() => browser.close());
  const endedAt = [];
  for (const row of rows) {
    const context = await browser.newContext();
    await context.addCookies(cookies);
    context.setDefaultTimeout(10_000);
    const page = await context.newPage();
    await page.goto(startUrl);
    await job.script(page, row);
    await context.close();
    endedAt.push(Date.now());
  }
  await browser.close();
  return endedAt;
}

/** In the tab of the row that is at work, which is the one whose record changed last. */
async function evaluateInPage(home, expression) {
  const records = [];
  for (const name of await readdir(join(home, "browsers"))) {
    const path = join(home, "browsers", name, "browser.json");
    const read = await Promise.all([readFile(path, "utf8"), stat(path)]).catch(() => undefined);
    if (read) records.push({ ...JSON.parse(read[0]), at: read[1].mtimeMs });
  }
  const [{ endpoint, activeTab }] = records
    .filter((each) => each.usable && each.activeTab)
    .toSorted((a, b) => b.at - a.at);
  const page = await connect({
    target: `ws://${new URL(endpoint).host}/devtools/page/${activeTab}`,
    local: true,
  });
  try {
    const { result, exceptionDetails } = await page.send("Runtime.evaluate", {
      expression,
      returnByValue: true,
    });
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  } finally {
    await page.close();
  }
}

function moveOf(action) {
  const moves = {
    click: () => click(action),
    scroll: () => scroll(action, action.deltaY),
    type: () => type(action.text),
    keyPress: () => key(action.keys.join("+")),
    wait: () => wait(action.ms / 1000),
    terminate: () => complete(),
  };
  return moves[action.type]();
}
