import {
  isGrpcServiceError,
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
  type Client,
  type WorkflowExecutionDescription,
} from "@temporalio/client";
import { unlessThrown } from "../common/errors.js";

const GRPC_NOT_FOUND = 5;

/** Undefined for an id that the server does not know. */
export function describeWorkflow(
  client: Client,
  id: string,
): Promise<WorkflowExecutionDescription | undefined> {
  return unlessThrown(WorkflowNotFoundError, client.workflow.getHandle(id).describe());
}

export function isOpen(
  workflow: Pick<WorkflowExecutionDescription, "status"> | undefined,
): boolean {
  return workflow?.status.name === "RUNNING";
}

/** A workflow and all that is open below it, parents first. Empty if it is not open. */
export async function openWorkflowTree(
  client: Client,
  id: string,
): Promise<WorkflowExecutionDescription[]> {
  const workflow = await describeWorkflow(client, id);
  if (!workflow || !isOpen(workflow)) return [];
  const children = (workflow.raw.pendingChildren ?? []).map(({ workflowId }) =>
    workflowId ? openWorkflowTree(client, workflowId) : [],
  );
  return [workflow, ...(await Promise.all(children)).flat()];
}

/** Waits for a workflow's start. False if its id is taken. */
export async function didStart(request: Promise<unknown>): Promise<boolean> {
  try {
    await request;
    return true;
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
    throw error;
  }
}

export function requestCancel(client: Client, id: string): Promise<void> {
  return unlessClosed(client.workflow.getHandle(id).cancel());
}

/** What was open a moment ago may have ended or timed out since. */
export async function unlessClosed(request: Promise<unknown>): Promise<void> {
  try {
    await request;
  } catch (error) {
    if (!isNotFound(error)) throw error;
  }
}

export function isNotFound(error: unknown): boolean {
  return (
    error instanceof WorkflowNotFoundError ||
    (isGrpcServiceError(error) && error.code === GRPC_NOT_FOUND)
  );
}
