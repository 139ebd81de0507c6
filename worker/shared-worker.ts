import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { checkDomain } from "../activities/browser/guards/domains.js";
import { checkSecrets } from "../activities/browser/secrets/value.js";
import type { Implementation } from "../activities/dependencies.js";
import { readHints } from "../activities/memory/hints.js";
import { digest } from "../activities/store/store.js";
import type { Activities } from "../workflows/contract/activities.js";
import { invalidOptions } from "../workflows/contract/error.js";
import { createToolkit, type Toolkit } from "./activities.js";
import { preloadForTakeover } from "./head-start.js";
import { keepTidy, whereaboutsOf } from "./janitor.js";
import { acquireLock, presencePathOf } from "./lock.js";
import { parseWorkerOptions, type WorkerOptions } from "./options/schema.js";
import { withOwnSettings, type OwnSettings } from "./own-settings.js";
import { startPolling, type Poller } from "./poller.js";
import { CHROME, findProgram } from "./programs.js";
import { connect, type Services } from "./services.js";
import { readSettings, type Settings } from "./settings.js";
import type { Monitor, MonitorOptions } from "./telemetry/monitor.js";
import { Tenancy } from "./tenancy.js";
import { abortably } from "./abortably.js";

export interface SharedWorker extends AsyncDisposable {
  taskQueue: string;
  concurrency: number;
  /** Where `/metrics` and `/healthz` are served, if they are. */
  metricsPort?: number;
  /** Settles once the worker has stopped, and rejects if that was through a fault. */
  stopped: Promise<void>;
  /** Takes no new runs, lets those at work finish, then stops. A fault shows in `stopped`. */
  drain(): Promise<void>;
}

/** Starts a worker on a shared task queue. Any such worker takes over from one that dies. */
export async function createWorker(given: WorkerOptions = {}): Promise<SharedWorker> {
  const options = parseWorkerOptions(given);
  const { taskQueue, concurrency, drainTimeout } = options;
  const settings = await readSettings(options);
  await checkReady(settings, options);
  const services = await connect(settings);
  const id = randomUUID().slice(0, 8);
  const host = `lumen-host/${digest(`${hostname()} ${settings.home}`).slice(0, 12)}/${id}`;
  const tenancy = new Tenancy(concurrency);
  const toolkit = createToolkit(services, {
    ...options,
    adapt: (task) => withOwnSettings(task, options, settings.variables),
  });
  const queues = [
    { name: taskQueue, runsWorkflows: true, isShared: true },
    { name: host, runsWorkflows: false },
  ];
  const activities = hosting(toolkit, tenancy, host);
  let monitor: Monitor | undefined;
  async function release(): Promise<void> {
    await monitor?.[Symbol.asyncDispose]();
    await services.close();
  }
  async function serve(): Promise<Poller> {
    preloadForTakeover(settings.variables);
    monitor = await monitorIfWanted(services, tenancy, options);
    return startPolling(services, queues, activities, monitor?.observer);
  }
  const poller = await serve().catch(async (error: unknown) => {
    await release();
    throw error;
  });

  const presence = acquireLock(presencePathOf(settings.home, id));
  const over = new AbortController();
  const tidying = keepTidy(services, host, tenancy, toolkit, over.signal);
  const stopped = poller.stopped.finally(async () => {
    over.abort();
    await Promise.all([tidying, toolkit.disconnect()]);
    presence?.release();
    await release();
  });

  async function drain(): Promise<void> {
    tenancy.isDraining = true;
    const deadline = setTimeout(() => over.abort(), drainTimeout);
    await Promise.allSettled([untilIdle(services, tenancy, over.signal)]);
    clearTimeout(deadline);
    await Promise.allSettled([poller.stop(), stopped]);
  }
  const metricsPort = monitor?.port;
  return { taskQueue, concurrency, metricsPort, stopped, drain, [Symbol.asyncDispose]: drain };
}

async function monitorIfWanted(
  services: Services,
  tenancy: Tenancy,
  options: MonitorOptions,
): Promise<Monitor | undefined> {
  if (options.metricsPort === undefined) return undefined;
  return (await import("./telemetry/monitor.js")).startMonitor(services, tenancy, options);
}

async function checkReady(
  { variables }: Settings,
  { secrets = [], workflowMemory }: OwnSettings,
): Promise<void> {
  const unset = secrets.find(({ name }) => !variables[name])?.name;
  if (unset) throw invalidOptions(`The secret ${unset} has no value: set the variable ${unset}.`);
  for (const { name, domain = "*" } of secrets) checkDomain(domain, `--secret ${name}@DOMAIN`);
  await checkSecrets(secrets, variables);
  if (workflowMemory) await readHints(workflowMemory);
  if (!variables.LUMEN_CDP && !variables.BROWSERBASE_API_KEY) await findProgram(CHROME, variables);
}

function hosting(
  { activities }: Toolkit,
  tenancy: Tenancy,
  host: string,
): Implementation<Activities> {
  return {
    ...activities,
    async claimHost({ owner }) {
      tenancy.claim(owner);
      return host;
    },
    closeBrowser: (request, attempt) =>
      activities.closeBrowser(request, attempt).finally(() => tenancy.release(request.owner)),
  };
}

// It asks the server, since a run that has closed its browser still needs a worker for its result.
async function untilIdle(
  { client }: Services,
  tenancy: Tenancy,
  signal: AbortSignal,
): Promise<void> {
  for (const owner of tenancy.owners) {
    const isAtWork = async (): Promise<boolean> =>
      (await whereaboutsOf(client, owner))?.isAtWork ?? false;
    while (await abortably(client, signal, isAtWork)) await sleep(200, undefined, { signal });
  }
}
