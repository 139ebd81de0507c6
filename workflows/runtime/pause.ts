import { condition } from "@temporalio/workflow";
import type { Answer, Pause } from "../contract/pause.js";
import { RunEnded } from "./ended.js";
import type { Run } from "./run.js";

/** The one way to wait for a person. It takes no worker, and may take days. */
export async function pause(run: Run, why: Omit<Pause, "id">): Promise<Answer> {
  const id = `${run.id}#${run.state.journal.lastSeq + 1}`;
  if (run.input.approvesAll && why.reason === "approval") return { pauseId: id, allowed: true };
  const waiting: Pause = { id, observation: run.state.seat.observation, ...why };
  const { tally, conversation } = run.snapshot();
  run.emit({ type: "paused", pause: waiting, tally: { ...tally }, written: conversation.state });
  if (run.input.parks) throw new RunEnded({ status: "paused", pause: waiting });

  run.publish({ status: "paused", pause: waiting });
  const resumptions = run.resumptions;
  const isOver = (): boolean =>
    why.reason === "trouble" ? run.resumptions > resumptions : run.answers.has(id);
  await run.clock.stoppedDuring(() => condition(isOver));
  run.publish({ status: "running" });
  return run.answers.get(id) ?? { pauseId: id, allowed: true };
}
