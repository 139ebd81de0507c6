export const DEFAULT_TASK_QUEUE = "lumen";

const PRIVATE_PREFIX = "lumen-private/";

/** A task held by a dead worker is given to another after this long. */
export const WORKFLOW_TASK_TIMEOUT_MS = 5000;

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
