import type { Functions } from "../../activities/checks.js";
import { assign } from "../../activities/tasks/index.js";
import { withServices, type Services } from "../../worker/services.js";
import type { RunInput } from "../../workflows/contract/run.js";
import type { Options } from "../options/schema.js";
import type { Located } from "./locate.js";
import { prepare, type Means } from "./prepare.js";
import { newId, startOnce, type Started } from "./start.js";

/** An id on the server, and what this process brings to it. */
export interface Engagement extends Means {
  target: Started;
  /** Where the run to follow is not the target, but one that a worker first has to start. */
  begin?(services: Services, signal: AbortSignal): Promise<Located>;
}

export async function launchRun(options: Options, configured?: Functions): Promise<Engagement> {
  const { id = newId("run"), taskQueue } = options;
  const { task, ...means } = await prepare(options, id, { configured });
  const target = await withServices(means.settings, async (services) => {
    const assignment = await assign(services.store, id, task);
    const input: RunInput = { assignment };
    return startOnce(services, { id, kind: "run", taskQueue, input, ...assignment });
  });
  return { ...means, target };
}
