import { CancellationScope, condition, isCancellation } from "@temporalio/workflow";
import { outOfTime } from "../rules/limits.js";
import { RunEnded } from "./ended.js";
import type { Run } from "./run.js";

/** Cuts the work short, even in the middle of an activity, once the run's time is used up. */
export async function withinTimeout<T>(run: Run, work: () => Promise<T>): Promise<T> {
  const scope = new CancellationScope();
  let expired = false;
  try {
    return await scope.run(() => {
      expiry(run).then(
        () => {
          expired = true;
          scope.cancel();
        },
        // The wait is only ever broken by the cancellation of this scope.
        () => {},
      );
      return work();
    });
  } catch (error) {
    throw expired && isCancellation(error) ? new RunEnded(outOfTime(run.rules)) : error;
  } finally {
    scope.cancel();
  }
}

async function expiry(run: Run): Promise<void> {
  for (;;) {
    await condition(() => run.clock.isRunning && run.rules.timeoutMs !== undefined);
    const { timeoutMs } = run.rules;
    const leftMs = (timeoutMs ?? Infinity) - run.clock.read();
    if (leftMs <= 0) return;
    await condition(() => !run.clock.isRunning || run.rules.timeoutMs !== timeoutMs, leftMs);
  }
}
