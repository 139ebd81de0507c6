import { invalidOptions } from "../../workflows/contract/error.js";
import type { Tally } from "../../workflows/contract/tally.js";
import { Task } from "../../workflows/contract/task.js";
import { layered } from "../options/flags.js";
import type { Options } from "../options/schema.js";

/** Another model alone is no reason to carry on a run that has ended. */
export function isAmendment({ instruction, maxSteps, maxCost, timeout }: Options): boolean {
  return [instruction, maxSteps, maxCost, timeout].some((value) => value !== undefined);
}

export function amended(task: Task, options: Options): Task {
  const { instruction, maxSteps, maxCost, timeout, model, fallbackModel } = options;
  return Task.parse(
    layered(task, {
      instruction: instruction && `${task.instruction}\n\nThe user has added: ${instruction}`,
      maxSteps,
      maxCostUsd: maxCost,
      timeoutMs: timeout,
      model,
      fallbackModel,
    }),
  );
}

/** Limits count from the start of the run. A new instruction alone brings a new allowance of steps. */
export function withRoomToGoOn(task: Task, used: Tally, options: Options): Task {
  const isOutOfSteps = task.maxSteps <= used.steps;
  if (isOutOfSteps && (options.maxSteps !== undefined || !options.instruction)) {
    throw invalidOptions(`The run has taken ${used.steps} steps: give a --max-steps above that.`);
  }
  if ((task.maxCostUsd ?? Infinity) <= (used.costUsd ?? 0)) {
    throw invalidOptions(
      `The run has cost $${used.costUsd?.toFixed(4)}: give a --max-cost above that.`,
    );
  }
  if ((task.timeoutMs ?? Infinity) <= used.activeMs) {
    throw invalidOptions(
      `The run has worked for ${Math.ceil(used.activeMs / 1000)}s: give a --timeout above that.`,
    );
  }
  return isOutOfSteps ? { ...task, maxSteps: used.steps + task.maxSteps } : task;
}
