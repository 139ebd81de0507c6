import type { StuckPattern } from "../contract/event.js";
import { LEVELS } from "./stuck.js";

const SYMPTOMS: Record<StuckPattern, string> = {
  repeat: "repeating the same action",
  passive: "only looking around",
  stall: "trying things on one page",
  circling: "going back and forth between pages",
};

const ADVICE: Record<number, string> = {
  [LEVELS.nudge]: "Try a different control or another way to the goal.",
  [LEVELS.rollBack]: "That approach does not work, so do not try it again.",
  [LEVELS.lastWarning]: `Change course completely, or give up with task_complete and status failure. The run ends after ${LEVELS.giveUp - LEVELS.lastWarning} more such steps.`,
  [LEVELS.giveUp]: "The run ends here.",
};

/** Undefined between the levels that escalate. */
export function nudgeFor(level: number, pattern: StuckPattern): string | undefined {
  const advice = ADVICE[level];
  if (!advice) return undefined;
  return `You seem stuck: ${level} steps of ${SYMPTOMS[pattern]} have shown nothing new. ${advice}`;
}
