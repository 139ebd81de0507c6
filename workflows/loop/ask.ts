import type { RetryPolicy } from "@temporalio/workflow";
import { isActivityFault, reasonOf } from "../runtime/failures.js";
import { pause } from "../runtime/pause.js";
import { ATTEMPTS_BEFORE_FALLBACK } from "../runtime/policies.js";
import type { Run } from "../runtime/run.js";

/**
 * Asks `wanted`, or the run's own model. When Temporal has given up on an outage, the run moves to
 * its fallback model, or pauses.
 */
export async function ask<T>(
  run: Run,
  wanted: string | undefined,
  request: (model: string, retry?: RetryPolicy) => Promise<T>,
): Promise<T> {
  for (;;) {
    const { model: own, fallbackModel } = run.rules;
    const isOwn = (wanted ?? own) === own;
    const model = isOwn && run.state.onFallback ? (fallbackModel ?? own) : (wanted ?? own);
    const spare = isOwn && !run.state.onFallback ? fallbackModel : undefined;
    try {
      return await request(model, spare ? { maximumAttempts: ATTEMPTS_BEFORE_FALLBACK } : {});
    } catch (error) {
      if (!isActivityFault(error)) throw error;
      const message = `${model} keeps failing: ${reasonOf(error)}`;
      if (spare) {
        run.emit({ type: "recovered", lost: "model", message: `${message} Using ${spare}.` });
      } else {
        await pause(run, { reason: "trouble", message });
      }
      if (isOwn) run.state.onFallback = spare !== undefined;
    }
  }
}
