export const DEFAULT_TASK_QUEUE = "lumen";

const PRIVATE_PREFIX = "lumen-private/";

/**
 * A task held by a dead worker goes to another after this long. A whole replay should fit in it.
 * If one does not, the server allows more time from the fourth attempt on.
 */
export const WORKFLOW_TASK_TIMEOUT_MS = 2000;

/** For a batch and its rows. A wider window means a longer history, and more rows to replay. */
export function batchTaskTimeoutMs(concurrency: number): number {
  const serversLimit = 120_000;
  return Math.min(WORKFLOW_TASK_TIMEOUT_MS + 500 * concurrency, serversLimit);
}

/** The run, session or batch that an id belongs to. */
export function rootOf(id: string): string {
  return id.split("/", 1)[0] ?? id;
}

/** The queue of an id that is served in-process, by whoever holds its lock. */
export function privateQueueOf(id: string): string {
  return PRIVATE_PREFIX + rootOf(id);
}

export function isPrivateQueue(taskQueue: string): boolean {
  return taskQueue.startsWith(PRIVATE_PREFIX);
}
