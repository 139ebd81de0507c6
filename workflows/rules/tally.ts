import type { Bill } from "../contract/model.js";
import type { Tally } from "../contract/tally.js";
import { addCost, addUsage, NO_USAGE } from "../contract/usage.js";

export function emptyTally(): Tally {
  return { steps: 0, replayedSteps: 0, usage: NO_USAGE, costUsd: 0, activeMs: 0 };
}

export function charged(tally: Tally, { usage, costUsd }: Bill): Tally {
  return {
    ...tally,
    usage: addUsage(tally.usage, usage),
    costUsd: addCost(tally.costUsd, costUsd),
  };
}
