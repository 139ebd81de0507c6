import { startChild, type ChildWorkflowHandle } from "@temporalio/workflow";
import { CHILD_RUN_TYPE } from "../contract/messages.js";
import { WORKFLOW_TASK_TIMEOUT_MS } from "../contract/queues.js";
import type { RunInput, RunRecord } from "../contract/run.js";

type RunWorkflow = (input: RunInput) => Promise<RunRecord>;
export type ChildRun = ChildWorkflowHandle<RunWorkflow>;

/** Cancelling the caller cancels the child, and waits for the record of how it ended. */
export function startChildRun(workflowId: string, input: RunInput): Promise<ChildRun> {
  return startChild<RunWorkflow>(CHILD_RUN_TYPE, {
    workflowId,
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    args: [input],
  });
}
