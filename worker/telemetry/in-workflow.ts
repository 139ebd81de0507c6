// Bundled with the workflows. It adds headers and calls a sink, and neither is a command, so a
// history replays the same whether or not any worker that wrote it had telemetry on.
import {
  defaultPayloadConverter,
  proxySinks,
  workflowInfo,
  type Headers,
  type WorkflowInterceptors,
} from "@temporalio/workflow";
import { CHILD_RUN_TYPE, WORKFLOW_TYPES } from "../../workflows/contract/messages.js";
import type { RunInput, RunRecord } from "../../workflows/contract/run.js";
import { TRACE_HEADER, type EndedRun, type TelemetrySinks, type Trail } from "./trail.js";

const { lumenTelemetry } = proxySinks<TelemetrySinks>();

export function interceptors(): WorkflowInterceptors {
  if (![WORKFLOW_TYPES.run, CHILD_RUN_TYPE].includes(workflowInfo().workflowType)) return {};
  let trail: Trail;
  return {
    inbound: [
      {
        async execute(input, next) {
          trail = trailOf(input.args[0] as RunInput, input.headers);
          const record = (await next(input)) as RunRecord;
          lumenTelemetry.runEnded(ended(trail, record));
          return record;
        },
      },
    ],
    outbound: [
      {
        scheduleActivity: (input, next) =>
          next(marked(input, { traceId: trail.traceId, spanId: trail.spanId })),
        startChildWorkflowExecution: (input, next) =>
          next(marked(input, { traceId: trail.traceId, parentSpanId: trail.spanId })),
        continueAsNew: (input, next) => next(marked(input, trail)),
      },
    ],
  };
}

function trailOf({ carriesOn }: RunInput, headers: Headers): Trail {
  const { firstExecutionRunId, startTime } = workflowInfo();
  const header = headers[TRACE_HEADER];
  return {
    traceId: hexOf(carriesOn?.runId ?? firstExecutionRunId),
    // The end of a UUID is its random part.
    spanId: hexOf(firstExecutionRunId).slice(-16),
    startedAt: startTime.getTime(),
    ...(header && defaultPayloadConverter.fromPayload<Partial<Trail>>(header)),
  };
}

function hexOf(uuid: string): string {
  return uuid.replaceAll("-", "");
}

function marked<Input extends { headers: Headers }>(input: Input, trail: Partial<Trail>): Input {
  const header = defaultPayloadConverter.toPayload(trail);
  return { ...input, headers: { ...input.headers, [TRACE_HEADER]: header } };
}

function ended(trail: Trail, { ending, assignment, state }: RunRecord): EndedRun {
  return {
    ...trail,
    id: workflowInfo().workflowId,
    status: ending.status,
    errorCode: ending.error?.code,
    model: assignment.rules.model,
    steps: state.tally.steps,
    costUsd: state.tally.costUsd,
  };
}
