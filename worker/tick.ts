import { setTimeout as sleep } from "node:timers/promises";

/** The pace of a background loop: true after `ms`, or false as soon as the signal aborts. */
export function tick(ms: number, signal?: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal }).catch(() => false);
}
