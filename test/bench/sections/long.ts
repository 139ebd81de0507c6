import { equal } from "node:assert/strict";
import { Agent } from "lumen-durable";
import { overheadsOf, serveInstantModel } from "../instant-model.js";
import { residentMb } from "../machine.js";
import { KINDS, serveMix } from "../mix.js";
import { figure } from "../report.js";
import { succeeding } from "../rig.js";
import { mean } from "../statistics.js";

const JOB = "long";
/** Ten rounds of the mix around step 50, which is also about three executions of the workflow. */
const [FROM, TO] = [20, 80];
const GOAL = { atMost: 1.1 };

export async function measure(rig, { steps = 2000 }) {
  if (steps < 600) throw new Error("Give --steps 600 or more, for three cycles between summaries.");
  const mix = rig.keep(await serveMix(steps));
  const moves = mix.movesOf(JOB);
  const memory = [];
  const onStep = () => void memory.push(residentMb(command.child.pid));
  const model = rig.keep(await serveInstantModel(() => moves, { onStep }));
  const lumen = rig.lumen(model.env);
  const command = lumen.start(mix.argsOf(JOB));
  await succeeding(command);
  await mix.check(JOB);
  const events = await checkEvents({ ...mix.optionsOf(JOB), env: lumen.env }, moves.length + 1);

  const times = overheadsOf(model.stepsOf(JOB));
  const summary = model.summaries.findLast((at) => at + TO <= times.length);
  const cycle = model.summaries[0] - (model.summaries[0] % KINDS.length);
  const windows = [
    [
      [FROM, TO],
      [summary + FROM, summary + TO],
    ],
    [
      [cycle, 2 * cycle],
      [times.length - cycle, times.length],
    ],
  ];
  return [
    figure("steps", times.length),
    figure("events, each once and in order", events),
    ...windows.flatMap((pair) => [
      ...compare("time", times, "ms", pair),
      ...compare("memory", memory, "MB", pair),
    ]),
  ];
}

function compare(what, series, unit, windows) {
  const [early, late] = windows.map(([from, to]) =>
    figure(`${what}, steps ${from + 1} to ${to}`, mean(series.slice(from, to)), unit),
  );
  return [
    early,
    late,
    figure(`${late.name}, against early`, late.value / early.value, "times", GOAL),
  ];
}

/** Reads the ended run as a late reader does, by starting the same task under the same id. */
async function checkEvents(options, steps) {
  const counts = { step_start: 0, action: 0, action_result: 0, done: 0 };
  let seq = 0;
  for await (const event of (await Agent.start(options)).events()) {
    equal(event.seq, ++seq, `Event ${event.seq} came in place of ${seq}.`);
    if (!(event.type in counts)) continue;
    const nth = ++counts[event.type];
    if (event.type !== "done")
      equal(event.step, nth, `${event.type} ${nth} is of step ${event.step}.`);
  }
  for (const [type, count] of Object.entries(counts)) {
    equal(count, type === "done" ? 1 : steps, `${steps} steps had ${count} ${type} events.`);
  }
  return seq;
}
