import { once } from "node:events";
import type { Listing } from "../workflows/contract/listing.js";
import type { Kind } from "../workflows/contract/messages.js";
import { privateQueueOf } from "../workflows/contract/queues.js";
import type { Equipment } from "./activities.js";
import { acquireLock, lockPathOf, type Lock } from "./lock.js";
import type { Services } from "./services.js";
import { takeOver } from "./take-over.js";
import { tick } from "./tick.js";

const LOCK_POLL_MS = 250;

export interface PrivateWork {
  id: string;
  kind: Kind;
  /** This process has just started it, so there is no worker to take over from. */
  isNew: boolean;
  listing?: Listing;
}

export interface PrivateWorker {
  /** Another process holds the lock. This one steps in if that one goes. */
  readonly isStandby: boolean;
  /** Aborts, with the reason, if the worker breaks down. */
  broken: AbortSignal;
  stop(): Promise<void>;
}

/** Serves an id's own queue in this process, so that its keys and hooks stay here. */
export async function servePrivately(
  services: Services,
  work: PrivateWork,
  equipment: Equipment,
): Promise<PrivateWorker> {
  const { id } = work;
  let { isNew } = work;
  const path = lockPathOf(services.home, id);
  const stopping = new AbortController();
  const breakdown = new AbortController();

  async function claim(): Promise<Lock | undefined> {
    const taken = acquireLock(path);
    if (!taken || isNew) return taken;
    try {
      await takeOver(services.client, id);
      return taken;
    } catch (error) {
      taken.release();
      throw error;
    }
  }

  async function serveWhenFree(): Promise<void> {
    while (!lock && (await tick(LOCK_POLL_MS, stopping.signal))) {
      isNew = false;
      lock = await claim();
    }
    if (!lock) return;
    await serveUntil(stopping.signal, services, { ...work, isNew }, equipment).finally(
      lock.release,
    );
  }

  let lock = await claim();
  const served = serveWhenFree().catch((error: unknown) => breakdown.abort(error));
  return {
    get isStandby() {
      return !lock;
    },
    broken: breakdown.signal,
    stop: () => (stopping.abort(), served),
  };
}

async function serveUntil(
  signal: AbortSignal,
  services: Services,
  work: PrivateWork,
  equipment: Equipment,
): Promise<void> {
  // The worker's code takes half a second to load, which a process that only watches never needs.
  const { onceLoaded, startPolling } = await import("./poller.js");
  if (signal.aborted) return;
  // The activities load while the workflows' thread starts.
  const loading = import("./head-start.js").then(({ toolkitWithHeadStart }) =>
    toolkitWithHeadStart(services, work, equipment, signal),
  );
  const queue = { name: privateQueueOf(work.id), runsWorkflows: true };
  const polling = startPolling(services, [queue], onceLoaded(loading));
  try {
    const [{ stopped }] = await Promise.all([polling, loading]);
    if (!signal.aborted) await Promise.race([stopped, once(signal, "abort")]);
  } finally {
    await polling.then((poller) => poller.stop()).finally(async () => (await loading).disconnect());
  }
}
