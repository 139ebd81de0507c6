import {
  isGrpcServiceError,
  WorkflowNotFoundError,
  type Client,
  type WorkflowExecutionDescription,
} from "@temporalio/client";
import { Failure } from "../workflows/contract/failures.js";
import { resumeSignal } from "../workflows/contract/messages.js";
import { rootOf } from "../workflows/contract/queues.js";
import { openFamily } from "./family.js";

const GRPC_NOT_FOUND = 5;
const ACTIVITY_STARTED = 2;
const ACTIVITY_CANCEL_REQUESTED = 3;

/**
 * For the new holder of an id's lock, before it polls. The lock proves that the worker before is
 * dead, so nothing has to wait for a timeout to find that out.
 */
export async function takeOver(client: Client, id: string): Promise<void> {
  const family = await openFamily(client, rootOf(id));
  await Promise.all(family.map((workflow) => unlessClosed(reclaim(client, workflow))));
}

/** Ends pauses for trouble, in a workflow and below it. */
export async function resumeFamily(client: Client, id: string): Promise<void> {
  const family = await openFamily(client, id);
  await Promise.all(family.map(({ workflowId }) => unlessClosed(resume(client, workflowId))));
}

function resume(client: Client, id: string): Promise<void> {
  return client.workflow.getHandle(id).signal(resumeSignal, {});
}

async function reclaim(
  client: Client,
  { workflowId, runId, raw }: WorkflowExecutionDescription,
): Promise<void> {
  const { namespace } = client.options;
  const service = client.workflowService;
  await service.resetStickyTaskQueue({ namespace, execution: { workflowId, runId } });
  await resume(client, workflowId);
  const failure = {
    message: "The worker died.",
    applicationFailureInfo: { type: Failure.workerLost, nonRetryable: true },
  };
  for (const { activityId, state } of raw.pendingActivities ?? []) {
    if (state !== ACTIVITY_STARTED && state !== ACTIVITY_CANCEL_REQUESTED) continue;
    const activity = { namespace, workflowId, runId, activityId };
    await unlessClosed(service.respondActivityTaskFailedById({ ...activity, failure }));
  }
}

/** What was open a moment ago may have ended or timed out since. */
async function unlessClosed(request: Promise<unknown>): Promise<void> {
  try {
    await request;
  } catch (error) {
    const isGone = isGrpcServiceError(error) && error.code === GRPC_NOT_FOUND;
    if (!isGone && !(error instanceof WorkflowNotFoundError)) throw error;
  }
}
