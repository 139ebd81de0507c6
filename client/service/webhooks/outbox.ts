import { WorkflowFailedError } from "@temporalio/client";
import { LRUCache } from "lru-cache";
import { withVariables } from "../../../common/settings.js";
import { digest } from "../../../common/store/store.js";
import { counted } from "../../../common/text.js";
import type { Variables } from "../../../common/variables.js";
import type { Poller } from "../../../worker/poller.js";
import type { Services } from "../../../worker/services.js";
import { describeWorkflow, didStart, isOpen, unlessClosed } from "../../../worker/workflow-tree.js";
import { retryNowSignal } from "../../../workflows/contract/messages.js";
import { rootOf } from "../../../workflows/contract/queues.js";
import { Task } from "../../../workflows/contract/task.js";
import { workflowTaskTimeoutMs } from "../../../workflows/contract/timeouts.js";
import { WEBHOOK_TYPE, type Delivery } from "../../../workflows/contract/webhook.js";
import type { ServiceContext } from "../context.js";
import { retryWhileUnavailable } from "../temporal/history.js";
import type { RunInfo } from "../temporal/lookup.js";
import { withLenientCodec } from "../temporal/visibility.js";
import { noticesOf, type Notice } from "./notices.js";

const FLUSH_MS = 30_000;
const REMEMBERED = 10_000;

/**
 * Hands webhooks to workflows that deliver them, and serves those workflows' queue. A workflow's id
 * follows from what it tells of, so any number of processes may find the same thing.
 */
export class Outbox implements AsyncDisposable {
  /** The ids of deliveries, each with whether this process started it. */
  private readonly known = new LRUCache<string, boolean>({ max: REMEMBERED });
  private polling: Promise<Poller | undefined> | undefined;
  private staysUp = false;

  constructor(private readonly context: ServiceContext) {}

  /** Tells of where a run or a batch stands now, if its task asks for that. */
  async announce({ id, listing }: RunInfo): Promise<void> {
    const task = listing && (await this.context.settings.store.findJson(listing.task, Task));
    if (task?.notify) await this.announceTo(task.notify, id);
  }

  async announceTo(target: string, id: string): Promise<void> {
    for await (const notice of noticesOf(await this.context.connect(), id))
      await this.send(target, rootOf(id), notice);
  }

  /** `scope` is the id among whose files the event is stored. */
  async send(target: string, scope: string, { key, compose }: Notice): Promise<void> {
    const id = `msg_${digest(`${scope} ${key}`)}`;
    const workflowId = `${prefixOf(scope)}${id}`;
    if (this.known.has(workflowId)) return;
    const services = await this.context.connect();
    const delivery = { id, target, event: await services.store.putJson(scope, await compose()) };
    const isNew = await startDelivery(services, workflowId, delivery);
    this.known.set(workflowId, isNew);
    if (isNew) await this.poll(services);
  }

  /** For the service, which delivers what any process has left, for as long as it lives. */
  async deliverAll(variables: Variables): Promise<Poller | undefined> {
    this.staysUp = true;
    const services = withVariables(await this.context.connect(), variables);
    const poller = await this.poll(services);
    for (const id of poller ? await openDeliveries(services) : []) await retryNow(services, id);
    return poller;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    try {
      if (!this.staysUp && this.known.size > 0) await this.flush();
    } finally {
      await (await this.polling)?.stop();
    }
  }

  /** Gives the webhooks of the ids that it has told of some time to arrive. */
  private async flush(): Promise<void> {
    const services = await this.context.connect();
    const prefixes = new Set([...this.known.keys()].map(withoutLastPart));
    const earlier = (await openDeliveries(services)).filter((id) =>
      prefixes.has(withoutLastPart(id)),
    );
    const left: string[] = [];
    for (const id of new Set([...this.known.keys(), ...earlier]))
      if (isOpen(await describeWorkflow(services.client, id))) left.push(id);
    if (left.length === 0) return;

    const signal = AbortSignal.timeout((await this.poll(services)) ? FLUSH_MS : 0);
    for (const id of left) if (!this.known.get(id)) await retryNow(services, id);
    const ends = await Promise.all(left.map((id) => endsBefore(signal, services, id)));
    const count = ends.filter((hasEnded) => !hasEnded).length;
    if (count === 0) return;
    const [, id] = left[ends.indexOf(false)]?.split("/") ?? [];
    this.context.warn(
      `${counted(count, "webhook")} did not arrive yet: \`lumen resume ${id}\` or \`lumen serve\` delivers the rest.`,
    );
  }

  private poll(services: Services): Promise<Poller | undefined> {
    return (this.polling ??= servePosts(services));
  }
}

/** A process that could deliver nothing would only use attempts up. */
async function servePosts(services: Services): Promise<Poller | undefined> {
  const { LUMEN_WEBHOOK_SECRET, LUMEN_NOTIFY } = services.variables;
  if (!LUMEN_WEBHOOK_SECRET && !LUMEN_NOTIFY) return undefined;
  const { startPolling } = await import("../../../worker/poller.js");
  const { createWebhookActivities } = await import("../../../activities/webhooks/index.js");
  const queue = { name: queueOf(services), runsWorkflows: true };
  return startPolling(services, [queue], createWebhookActivities(services));
}

/** Events are in the store, so only a process with the same one can deliver them. */
function queueOf({ store }: Services): string {
  return `lumen-webhooks/${digest(store.backend.location).slice(0, 12)}`;
}

function prefixOf(scope: string): string {
  return `@webhook/${scope}/`;
}

function withoutLastPart(id: string): string {
  return id.slice(0, id.lastIndexOf("/"));
}

/** False if it had been started before. */
function startDelivery(
  services: Services,
  workflowId: string,
  delivery: Delivery,
): Promise<boolean> {
  return didStart(
    services.client.workflow.start(WEBHOOK_TYPE, {
      workflowId,
      taskQueue: queueOf(services),
      workflowIdReusePolicy: "REJECT_DUPLICATE",
      workflowTaskTimeout: workflowTaskTimeoutMs(services.workerTimeoutMs),
      args: [delivery],
    }),
  );
}

async function openDeliveries(services: Services): Promise<string[]> {
  const query = `TaskQueue = '${queueOf(services)}' AND ExecutionStatus = 'Running'`;
  const ids: string[] = [];
  for await (const { workflowId } of withLenientCodec(services).client.workflow.list({ query }))
    ids.push(workflowId);
  return ids;
}

function retryNow({ client }: Services, id: string): Promise<void> {
  return unlessClosed(client.workflow.getHandle(id).signal(retryNowSignal));
}

async function endsBefore(signal: AbortSignal, services: Services, id: string): Promise<boolean> {
  const handle = services.client.workflow.getHandle(id);
  try {
    await retryWhileUnavailable(services, signal, () => handle.result());
  } catch (error) {
    if (signal.aborted) return false;
    if (!(error instanceof WorkflowFailedError)) throw error;
  }
  return true;
}
