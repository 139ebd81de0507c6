import { createWorker } from "../../../worker/shared-worker.js";
import { secretOf } from "../../options/credentials.js";
import { loadConfig } from "../../options/functions.js";
import { parseOptions } from "../../options/parse.js";
import { WorkerFlags } from "../../options/schema.js";
import { EXIT, interruption } from "../exit.js";
import type { Invocation } from "../program.js";
import { say } from "../terminal.js";

export async function worker({ flags, options }: Invocation): Promise<number> {
  const interrupted = interruption();
  const { secrets, drainTimeout, verbose, ...parsed } = parseOptions(WorkerFlags, options);
  const shared = await createWorker({
    ...parsed,
    ...(await loadConfig(flags.config)),
    secrets: secrets?.map(secretOf),
    drainTimeoutMs: drainTimeout,
    verbose: verbose === undefined ? undefined : Number(verbose),
    // Nobody else will say why this worker cannot do its work.
    env: { LUMEN_LOG: process.env.LUMEN_LOG || "warn" },
  });
  if (shared.metricsPort) say(`Metrics and health are on port ${shared.metricsPort}.`);
  say(`Serving the task queue "${shared.taskQueue}" with up to ${shared.concurrency} browsers.`);
  const drain = (): void => {
    say("Draining: taking no new runs, and finishing those under way.");
    void shared.drain();
  };
  if (interrupted.aborted) drain();
  interrupted.addEventListener("abort", drain);
  await shared.stopped;
  return EXIT.success;
}
