import { serveInstantModel } from "../instant-model.js";
import { serveMix } from "../mix.js";
import { figure } from "../report.js";
import { succeeding } from "../rig.js";
import { median } from "../statistics.js";

export async function measure(rig, { repeats = 5 }) {
  const mix = rig.keep(await serveMix(0));
  const model = rig.keep(await serveInstantModel(mix.movesOf));
  async function firstRequestMs(lumen, job) {
    const command = lumen.start(mix.argsOf(job));
    await succeeding(command);
    return model.stepsOf(job)[0].arrivedAt - command.startedAt;
  }

  const [cold, warm] = [[], []];
  for (let run = 0; run < repeats; run++) {
    const lumen = rig.lumen(model.env, `home-${run}`);
    cold.push(await firstRequestMs(lumen, `cold-${run}`));
    warm.push(await firstRequestMs(lumen, `warm-${run}`));
    await lumen.stop();
  }
  return [
    figure("cold, median", median(cold), "ms"),
    figure("cold, worst", Math.max(...cold), "ms"),
    figure("warm, median", median(warm), "ms", { atMost: 1500 }),
    figure("warm, worst", Math.max(...warm), "ms"),
  ];
}
