import { startChild, workflowInfo, type ChildWorkflowHandle } from "@temporalio/workflow";
import { CHILD_RUN_TYPE } from "../contract/messages.js";
import type { RunInput, RunRecord } from "../contract/run.js";

type RunWorkflow = (input: RunInput) => Promise<RunRecord>;
export type ChildRun = ChildWorkflowHandle<RunWorkflow>;

/** Cancelling the caller cancels the child, and waits for the record of how it ended. */
export function startChildRun(workflowId: string, input: RunInput): Promise<ChildRun> {
  return startChild<RunWorkflow>(CHILD_RUN_TYPE, {
    workflowId,
    // After a crash a batch's rows all replay at once, and so need the time that it has.
    workflowTaskTimeout: workflowInfo().taskTimeoutMs,
    args: [input],
  });
}
