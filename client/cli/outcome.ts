import type { RunErrorCode } from "../../workflows/contract/run.js";
import type { RunView } from "../runs/inspect.js";
import type { PauseDetails } from "../runs/types.js";
import { pauseInWords } from "../words.js";
import { dollars, print, printJson, say } from "./terminal.js";

const LIMIT_FLAGS: Partial<Record<RunErrorCode, string>> = {
  MAX_STEPS: "--max-steps N",
  MAX_COST: "--max-cost USD",
  TIMEOUT: "--timeout TIME",
};

export function printResult(result: RunView, json: boolean | undefined): void {
  if (json) printJson(result);
  else if (result.status !== "paused") print(result.result);
  for (const { path } of result.downloads) say(`downloaded ${path}`);
  say(standingInWords(result));
}

export function standingInWords(result: RunView): string {
  const { id, status, steps, replayedSteps, costUsd, error, pause } = result;
  const replayed = replayedSteps > 0 ? ` (${replayedSteps} replayed)` : "";
  const cost = costUsd === undefined ? "" : `, ${dollars(costUsd)}`;
  const lines = [`${status}: ${steps} ${steps === 1 ? "step" : "steps"}${replayed}${cost}`];
  if (error && error.message !== result.result) lines.push(error.message);
  if (pause) lines.push(pauseInWords(pause), wayOn(id, pause));
  const limit = error && LIMIT_FLAGS[error.code];
  if (limit && !id.includes("/"))
    lines.push(`To go on with a higher limit: lumen resume ${id} ${limit}`);
  return lines.join("\n");
}

export function wayOn(id: string, { reason }: Pick<PauseDetails, "reason">): string {
  const first = {
    trouble: "",
    approval: `lumen approve ${id} (or lumen deny ${id}), then `,
    question: `lumen answer ${id} "TEXT", then `,
  }[reason];
  return `To go on: ${first}lumen resume ${id}`;
}
