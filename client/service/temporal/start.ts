import { randomBytes } from "node:crypto";
import { isGrpcServiceError, type Connection, type WorkflowStartOptions } from "@temporalio/client";
import type { SearchAttributePair } from "@temporalio/common";
import { readSavedState } from "../../../activities/batch/saved-state.js";
import type { Services } from "../../../worker/services.js";
import { didStart } from "../../../worker/workflow-tree.js";
import type { BlobKey } from "../../../workflows/contract/blob.js";
import { LumenError } from "../../../workflows/contract/error.js";
import type { StartMemo, StatusMemo } from "../../../workflows/contract/memo.js";
import {
  HISTORY_VERSION,
  newStartMemo,
  WORKFLOW_TYPES,
  type Kind,
} from "../../../workflows/contract/messages.js";
import { privateQueueOf } from "../../../workflows/contract/queues.js";
import { searchAttributesOf } from "../../../workflows/contract/search-attributes.js";
import { workflowTaskTimeoutMs } from "../../../workflows/contract/timeouts.js";
import { findRun, getRun, type RunInfo } from "./lookup.js";

const KEYWORD = 2;

export interface StartRequest {
  id: string;
  kind: Kind;
  taskQueue?: string;
  title: string;
  task: BlobKey;
  input: unknown;
  /** Of a batch. */
  concurrency?: number;
  /** Of an id that is carried on: how it was first started. */
  origin?: StartMemo;
}

export function newId(prefix: string): string {
  return `${prefix}-${randomBytes(5).toString("hex")}`;
}

/** The same id with the same task runs once: a second start joins the first. */
export async function startOnce(
  services: Services,
  request: StartRequest,
): Promise<{ info: RunInfo; isNew: boolean }> {
  if (await readSavedState(services.store, request.id)) {
    const message = `"${request.id}" is a batch that is kept in step with its table: add --sync, or choose a new id.`;
    throw new LumenError("ID_IN_USE", message);
  }
  if (await tryStart(services, request, { workflowIdReusePolicy: "REJECT_DUPLICATE" })) {
    return { info: await getRun(services, request.id), isNew: true };
  }
  const found = await findRun(services, request.id);
  if (found?.kind === request.kind && found.origin?.task === request.task)
    return { info: found, isNew: false };
  throw idInUse(request.id, request.kind === "batch" && found?.kind === "batch");
}

/** False if the id is taken. */
export async function tryStart(
  services: Services,
  { id, kind, taskQueue, title, task, input, ...rest }: StartRequest,
  more: Partial<WorkflowStartOptions> = {},
): Promise<boolean> {
  const { workerTimeoutMs } = services;
  const { concurrency, origin = newStartMemo(task, workerTimeoutMs) } = rest;
  const listing: StatusMemo = { title, task, status: "running" };
  return didStart(
    withSearchAttributes(services, (typedSearchAttributes) =>
      services.client.workflow.start(WORKFLOW_TYPES[kind], {
        workflowId: id,
        taskQueue: taskQueue ?? privateQueueOf(id),
        workflowTaskTimeout: workflowTaskTimeoutMs(workerTimeoutMs, concurrency),
        memo: { origin: { ...origin, version: HISTORY_VERSION, workerTimeoutMs }, listing },
        args: [input],
        typedSearchAttributes,
        ...more,
      }),
    ),
  );
}

export function idInUse(id: string, isBatch = false): LumenError {
  const sync = isBatch ? " To bring it up to date with this table, add --sync and --key." : "";
  return new LumenError(
    "ID_IN_USE",
    `The id "${id}" belongs to another task: choose a new id, or go on with that one by \`lumen resume ${id}\`.${sync}`,
  );
}

/**
 * Starts a workflow with Lumen's search attributes, which it then keeps up to date. The embedded
 * server gets them here. A cluster that lacks them refuses the start, which is made again without.
 */
async function withSearchAttributes(
  { client, server }: Services,
  start: (attributes?: SearchAttributePair[]) => Promise<unknown>,
): Promise<void> {
  const attributes = searchAttributesOf("running");
  try {
    await start(attributes);
  } catch (error) {
    const { cause } = Object(error);
    if (!isGrpcServiceError(cause) || !/search attribute/i.test(cause.details)) throw error;
    if (!server.isEmbedded) return void (await start());
    await (client.connection as Connection).operatorService.addSearchAttributes({
      namespace: server.namespace,
      searchAttributes: Object.fromEntries(attributes.map(({ key }) => [key.name, KEYWORD])),
    });
    await start(attributes);
  }
}
