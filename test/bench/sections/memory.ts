import { equal } from "node:assert/strict";
import { Agent } from "lumen-durable";
import { serveInstantModel } from "../instant-model.js";
import { peakResidentMb, residentMb } from "../machine.js";
import { serveMix } from "../mix.js";
import { figure } from "../report.js";
import { between, mean } from "../statistics.js";

const RUNS = 8;

export async function measure(rig, { steps = 420 }) {
  const mix = rig.keep(await serveMix(steps));
  const memory = [];
  const onStep = () => void memory.push(residentMb(worker.child.pid));
  const model = rig.keep(await serveInstantModel(mix.movesOf, { onStep }));
  const lumen = rig.lumen(model.env);
  const worker = await lumen.worker(["--concurrency", RUNS]);
  const idle = residentMb(worker.child.pid);

  async function run(job) {
    const options = { ...mix.optionsOf(job), taskQueue: "lumen", env: lumen.env };
    const { status, result } = await Agent.run(options);
    equal(status, "success", `${job} ended as ${status}: ${result}`);
    await mix.check(job);
  }
  await Promise.all(Array.from({ length: RUNS }, (_, at) => run(`run-${at}`)));

  const [early, late] = [mean(between(memory, 0.25, 0.5)), mean(between(memory, 0.75, 1))];
  return [
    figure("idle", idle, "MB"),
    figure(`peak, ${RUNS} runs of ${steps} steps`, peakResidentMb(worker.child.pid), "MB", {
      atMost: 500,
    }),
    figure("second quarter", early, "MB"),
    figure("last quarter", late, "MB"),
    figure("last against second", late / early, "times", { atMost: 1.1 }),
  ];
}
