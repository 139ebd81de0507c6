import { ActivityFailure, ApplicationFailure, TimeoutFailure } from "@temporalio/workflow";
import { Failure } from "../contract/failures.js";

type FailureType = (typeof Failure)[keyof typeof Failure];

export function failedWith(error: unknown, type: FailureType): error is ActivityFailure {
  const cause = error instanceof ActivityFailure ? error.cause : undefined;
  return cause instanceof ApplicationFailure && cause.type === type;
}

function timedOut(error: unknown, type: TimeoutFailure["timeoutType"]): boolean {
  const cause = error instanceof ActivityFailure ? error.cause : undefined;
  return cause instanceof TimeoutFailure && cause.timeoutType === type;
}

/** The only loss that proves that the activity did not run. */
export function neverStarted(error: unknown): boolean {
  return timedOut(error, "SCHEDULE_TO_START");
}

export function lostItsWorker(error: unknown): boolean {
  return (
    neverStarted(error) || timedOut(error, "HEARTBEAT") || failedWith(error, Failure.workerLost)
  );
}

/** An activity that failed by itself, as opposed to being cancelled. */
export function isActivityFault(error: unknown): error is ActivityFailure {
  if (!(error instanceof ActivityFailure)) return false;
  return error.cause instanceof ApplicationFailure || error.cause instanceof TimeoutFailure;
}

export function reasonOf(error: ActivityFailure): string {
  return error.cause?.message ?? error.message;
}
