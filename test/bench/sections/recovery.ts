import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serveInstantModel } from "../instant-model.js";
import { serveMix } from "../mix.js";
import { figure } from "../report.js";
import { succeeding, until } from "../rig.js";
import { median } from "../statistics.js";

/** A kill comes `afterMs` after the reply to this step. With none, it comes during the model call. */
const KILLS = [
  { step: 3 },
  { step: 8, afterMs: 60 },
  { step: 11, afterMs: 120 },
  { step: 19, afterMs: 15 },
  { step: 28, afterMs: 90 },
  { step: 45, afterMs: 160 },
];
const STEPS_AFTER_KILL = 3;

export async function measure(rig, { repeats = KILLS.length }) {
  const mix = rig.keep(await serveMix(60));
  const plans = new Map();
  const movesOf = (job) => mix.movesOf(job).slice(0, plans.get(job).step + STEPS_AFTER_KILL);
  const model = rig.keep(
    await serveInstantModel(movesOf, { onStep: (step) => strike(plans, step) }),
  );
  const lumen = rig.lumen(model.env);
  const { server } = await lumen.connect();
  const cluster = {
    TEMPORAL_ADDRESS: server.connectionOptions.address,
    LUMEN_STORE: join(lumen.home, "blobs"),
  };
  const elsewhere = (name) => rig.lumen({ ...model.env, ...cluster }, name);
  const scene = { mix, model, lumen };

  const kinds = [
    ["resume", 3000, (plan) => resume(scene, plan)],
    ["takeover on the machine", 8000, (plan) => takeOver(scene, plan, () => lumen)],
    ["takeover from another home", 8000, (plan) => takeOver(scene, plan, elsewhere)],
  ];
  const figures = [];
  for (const [name, atMost, recover] of kinds) {
    const times = [];
    for (let run = 0; run < repeats; run++) {
      const plan = { ...KILLS[run % KILLS.length], job: `job-${plans.size}`, victims: {} };
      plans.set(plan.job, plan);
      times.push(await recover(plan));
    }
    figures.push(
      figure(`${name}, median`, median(times), "ms", { atMost }),
      figure(`${name}, worst`, Math.max(...times), "ms", { atMost }),
    );
  }
  return figures;
}

/** Each process has a model key of its own, by which a request tells who is at work. */
async function strike(plans, { job, index, key }) {
  const plan = plans.get(job);
  if (index !== plan.step) return;
  const kill = () => {
    plan.killed = { key, at: performance.now() };
    return plan.victims[key].kill();
  };
  if (plan.afterMs === undefined) await kill();
  else void sleep(plan.afterMs).then(kill);
}

function successorsRequest(model, { job, killed }) {
  return killed && model.stepsOf(job).find(({ key }) => key !== killed.key);
}

async function resume({ mix, model, lumen }, plan) {
  const key = "key-of-the-first-process";
  plan.victims[key] = lumen.start(mix.argsOf(plan.job), { ANTHROPIC_API_KEY: key });
  const { signal, stderr } = await plan.victims[key].done;
  if (signal !== "SIGKILL") throw new Error(`The run ended before its kill:\n${stderr}`);
  const resumed = lumen.start(["resume", plan.job]);
  await succeeding(resumed);
  return successorsRequest(model, plan).arrivedAt - resumed.startedAt;
}

async function takeOver({ mix, model, lumen }, plan, homeOf) {
  const queue = ["--task-queue", plan.job];
  const homes = [];
  for (const key of [`key-of-${plan.job}-worker-a`, `key-of-${plan.job}-worker-b`]) {
    homes.push(homeOf(key));
    plan.victims[key] = await homes.at(-1).worker(queue, { ANTHROPIC_API_KEY: key });
  }
  const watcher = lumen.start([...mix.argsOf(plan.job), ...queue]);
  const { arrivedAt } = await until(() => successorsRequest(model, plan), watcher);
  await succeeding(watcher);
  await Promise.all(Object.values(plan.victims).map((worker) => worker.kill()));
  for (const home of homes) if (home !== lumen) await home.stop();
  return arrivedAt - plan.killed.at;
}
