import type { Task } from "../../../workflows/contract/task.js";

export function guardsWrites({ once, approve }: Task): boolean {
  return once.length > 0 || approve.length > 0;
}

/** Whether the task has rules of its own for requests, which must hold with no worker alive. */
export function isGuarded(task: Task): boolean {
  const { allowedDomains, blockedDomains = [] } = task.policy;
  return allowedDomains !== undefined || blockedDomains.length > 0 || guardsWrites(task);
}
