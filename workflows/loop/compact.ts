import type { Compaction } from "../rules/compaction.js";
import type { Run } from "../runtime/run.js";
import { ask } from "./ask.js";

/** False if a summary was needed and failed. The transcript is then whole, as before. */
export async function compact(run: Run, { transcript, tier }: Compaction): Promise<boolean> {
  const { conversation } = run.state;
  const tokensBefore = conversation.occupancy?.tokens ?? 0;
  conversation.transcript = transcript;
  if (tier === 2 && !(await summarize(run))) return false;
  if (tier) run.emit({ type: "compaction", tier, tokensBefore });
  return true;
}

async function summarize(run: Run): Promise<boolean> {
  const { conversation } = run.state;
  const { transcript, results } = conversation;
  const delegation = run.input.delegation?.action;
  const request = { delegation, transcript, results };
  const { head, bill } = await ask(run, "summarize", request, run.rules.compactionModel);
  run.charge(bill);
  if (!head) return false;
  conversation.transcript = { head, turns: 0, pruned: 0 };
  conversation.results = [];
  conversation.occupancy = undefined;
  return true;
}
