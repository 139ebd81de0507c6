import type { Ending, KnownRunErrorCode } from "../contract/run.js";

/** Ends the run from wherever it is found that there is no way on. */
export class RunEnded extends Error {
  constructor(readonly ending: Ending) {
    super(ending.error?.message ?? ending.status);
  }
}

export function failure(code: KnownRunErrorCode, message: string, quote?: string): RunEnded {
  return new RunEnded({ status: "failure", error: { code, message, quote } });
}
