import { privateQueueOf } from "../workflows/contract/queues.js";
import type { Equipment } from "./activities.js";
import { acquireLock, lockPathOf, type Lock } from "./lock.js";
import type { Services } from "./services.js";
import { takeOver } from "./take-over.js";
import { tick } from "./tick.js";

const LOCK_POLL_MS = 250;

export interface PrivateWorker {
  /** Another process held the lock at the start. This one steps in if that one goes. */
  isStandby: boolean;
  /** Aborts, with the reason, if the worker breaks down. */
  broken: AbortSignal;
  stop(): Promise<void>;
}

/** Serves an id's own queue in this process, so that its keys and hooks stay here. */
export async function servePrivately(
  services: Services,
  id: string,
  equipment: Equipment,
  { isNew = false } = {},
): Promise<PrivateWorker> {
  const path = lockPathOf(services.home, id);
  const stopping = new AbortController();
  const breakdown = new AbortController();

  async function claim(): Promise<Lock | undefined> {
    const lock = acquireLock(path);
    if (!lock || isNew) return lock;
    try {
      await takeOver(services.client, id);
      return lock;
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  async function serveWhenFree(held: Lock | undefined): Promise<void> {
    let lock = held;
    while (!lock && (await tick(LOCK_POLL_MS, stopping.signal))) {
      isNew = false;
      lock = await claim();
    }
    if (!lock) return;
    await serveUntil(stopping.signal, services, id, equipment).finally(lock.release);
  }

  const first = await claim();
  const served = serveWhenFree(first).catch((error: unknown) => breakdown.abort(error));
  return { isStandby: !first, broken: breakdown.signal, stop: () => (stopping.abort(), served) };
}

async function serveUntil(
  signal: AbortSignal,
  services: Services,
  id: string,
  equipment: Equipment,
): Promise<void> {
  // The worker's code takes half a second to load, which a process that only watches never needs.
  const [{ createToolkit }, { startPolling }] = await Promise.all([
    import("./activities.js"),
    import("./poller.js"),
  ]);
  if (signal.aborted) return;
  const toolkit = createToolkit(services, equipment);
  const queue = { name: privateQueueOf(id), runsWorkflows: true };
  const poller = await startPolling(services, [queue], toolkit.activities);
  const stop = (): void => void poller.stop().catch(() => {});
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  await poller.stopped.finally(toolkit.disconnect);
}
