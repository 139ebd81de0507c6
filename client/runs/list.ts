import { withServices, type Services } from "../../worker/services.js";
import type { Settings } from "../../worker/settings.js";
import type { Listing } from "../../workflows/contract/listing.js";
import { WORKFLOW_TYPES, type Kind } from "../../workflows/contract/messages.js";
import { pauseOf } from "./inspect.js";
import { find, hasServer, located, type Located } from "./locate.js";

export interface RunSummary extends Pick<Listing, "title" | "steps" | "costUsd"> {
  id: string;
  kind: Kind;
  /** `idle` is a session between its runs. */
  status: Listing["status"] | "idle";
  startedAt: string;
  closedAt?: string;
}

export interface ListFilter {
  status?: RunSummary["status"];
  /** The newest this many (default 100). */
  limit?: number;
}

const TYPES = Object.values(WORKFLOW_TYPES)
  .map((type) => `'${type}'`)
  .join(", ");
const QUERY = `WorkflowType IN (${TYPES}) AND ExecutionStatus != 'ContinuedAsNew'`;

export async function listRuns(settings: Settings, filter: ListFilter): Promise<RunSummary[]> {
  return hasServer(settings) ? withServices(settings, (services) => list(services, filter)) : [];
}

async function list(
  services: Services,
  { status, limit = 100 }: ListFilter,
): Promise<RunSummary[]> {
  const summaries: RunSummary[] = [];
  for await (const found of everyId(services)) {
    const summary = await summaryOf(services, found);
    if (!status || summary.status === status) summaries.push(summary);
    if (summaries.length >= limit) break;
  }
  return summaries.toSorted((a, b) => b.startedAt.localeCompare(a.startedAt));
}

/** Runs, sessions and batches, but not their children: the open ones first, then the latest. */
export async function* everyId(services: Services): AsyncGenerator<Located> {
  const seen = new Set<string>();
  for await (const workflow of services.client.workflow.list({ query: QUERY })) {
    if (seen.has(workflow.workflowId)) continue;
    seen.add(workflow.workflowId);
    const listed = located(workflow);
    // The index lags a little behind, which shows only in what it takes for open.
    const found = listed?.isOpen ? await find(services, listed.id) : listed;
    if (found) yield found;
  }
}

export async function summaryOf(services: Services, found: Located): Promise<RunSummary> {
  const { id, kind, listing, startedAt, closedAt } = found;
  // A run at work does not publish each step, whereas a batch publishes each row.
  const isStale = found.isOpen && listing?.status === "running";
  return {
    id,
    kind,
    status: await statusOf(services, found),
    title: listing?.title ?? "",
    steps: isStale ? undefined : listing?.steps,
    costUsd: isStale && kind !== "batch" ? undefined : listing?.costUsd,
    startedAt: startedAt.toISOString(),
    closedAt: closedAt?.toISOString(),
  };
}

async function statusOf(services: Services, found: Located): Promise<RunSummary["status"]> {
  if (found.kind === "session") {
    const latest = await find(services, `${found.id}/${found.listing?.runs}`);
    return latest && (latest.isOpen || !found.isOpen) ? statusOf(services, latest) : "idle";
  }
  if (found.isOpen) return (await pauseOf(services, found)) ? "paused" : "running";
  const { status = "running" } = found.listing ?? {};
  // Closed without its last word, so Temporal ended it.
  return status === "running" ? "failure" : status;
}
