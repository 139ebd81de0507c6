import { join } from "node:path";
import { Agent } from "../../build/client/index.js";
import { parseOptions } from "../../build/common/options/parse.js";
import { Options } from "../../build/common/options/run.js";
import { modelOf } from "../../build/activities/tasks/from-options.js";
import { newId } from "../../build/client/service/temporal/start.js";
import { RunService } from "../../build/client/service/run-service.js";
import { writeReport } from "../../build/client/report/write.js";
import { readSettings } from "../../build/common/settings.js";
import { Notebook } from "./notebook.js";
import { summarize } from "./report.js";

/** With this, trials would share a browser. */
const NOTHING_SHARED = { LUMEN_CDP: "" };

/** The eval has stopped, and the same command goes on with it. */
export class Unfinished extends Error {}

/**
 * Runs every trial as a row of one batch, and only then judges them. `open` gives the suite:
 * `{ tasks, about, options, startUrlOf(task, trial), judge(task, row) }`, which is disposable.
 * `openStandIn` may give what answers in a model's place: `{ model, env, options, measure }`, disposable too.
 */
export async function evaluate(name, { open, openStandIn }, flags, say) {
  const { id = newId("eval"), trials, concurrency, maxTotalCost, maxSteps, timeout } = flags;
  const { price, coordinates, contextWindow, baseUrl: baseURL } = flags;
  const settings = await readSettings();
  const agent = { id, baseURL, price, coordinates, contextWindow, maxSteps, timeout };
  parseOptions(Options, { ...agent, model: flags.model });
  const notebook = new Notebook(join(settings.home, "evals", id));

  await using standIn = await openStandIn?.({ ...flags, notebook, say });
  const model = standIn?.model ?? modelOf(flags, settings.variables);
  await using suite = await open({ ...flags, model, settings, notebook, standIn });
  const planned = Array.from({ length: trials }, (_, at) =>
    suite.tasks.map((task) => ({ task, trial: at + 1, name: `${task.id}.${at + 1}` })),
  ).flat();
  say(
    `Tasks: ${suite.tasks.length}. Trials of each: ${trials}. If it stops, add --id ${id} to go on.`,
  );
  const batch = await Agent.batch({
    ...agent,
    model,
    ...standIn?.options,
    ...suite.options,
    instruction: "{{task}}",
    startUrl: "{{url}}",
    key: "name",
    rows: planned.map(({ task, name }) => ({
      name,
      task: task.instruction,
      url: suite.startUrlOf(task, name),
    })),
    concurrency,
    maxTotalCost,
    env: { ...NOTHING_SHARED, ...standIn?.env },
    onProgress: progressTo(say),
  });
  if (batch.status === "paused" || batch.status === "cancelled") {
    throw new Unfinished(`The batch ${id} is ${batch.status}. ${batch.message ?? ""}`);
  }

  const rows = new Map(batch.rows.map((row) => [row.row.name, row]));
  await using service = await RunService.open();
  const results = [];
  for (const { task, trial, name } of planned) {
    const row = rows.get(name);
    const verdict = await suite.judge(task, row);
    const report = verdict.passed ? undefined : await reportOn(row, service, notebook);
    const { id: taskId, group, difficulty } = task;
    results.push({ task: taskId, group, difficulty, trial, ...measured(row), ...verdict, report });
  }
  const heading = { suite: name, id, about: suite.about };
  const player = standIn ? { measure: standIn.measure } : { model };
  return { version: 1, ...heading, ...player, ...summarize(results), results };
}

function measured({ id, status, result, steps, startedAt, endedAt, tokenUsage, costUsd }) {
  const seconds = (Date.parse(endedAt) - Date.parse(startedAt)) / 1000 || 0;
  return { runId: id, status, result, steps, seconds, tokenUsage, costUsd };
}

async function reportOn({ id, row }, service, { folder }) {
  const path = join(folder, "failures", `${row.name.replace(/[^\w.-]/g, "-")}.html`);
  await writeReport(service, id, path);
  return path;
}

function progressTo(say) {
  let shown = 0;
  return ({ total, counts: { pending, running, waiting } }) => {
    const ended = total - pending - running - waiting;
    if (ended > shown) say(`${(shown = ended)} of ${total} trials have ended.`);
  };
}
