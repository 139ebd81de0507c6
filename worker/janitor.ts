import type { Client } from "@temporalio/client";
import { tenantsIn } from "../activities/browser/record.js";
import { abortably } from "./abortably.js";
import { messageOf } from "../activities/errors.js";
import { Listing } from "../workflows/contract/listing.js";
import type { Toolkit } from "./activities.js";
import { describe, isOpen, openFamily } from "./family.js";
import { removeDeadPresences } from "./lock.js";
import type { Services } from "./services.js";
import type { Tenancy } from "./tenancy.js";
import { tick } from "./tick.js";

const SWEEP_EVERY_MS = 3000;

export interface Whereabouts {
  isOpen: boolean;
  host?: string;
  /** It is neither paused nor a session between runs. */
  isAtWork: boolean;
}

/** Undefined for an owner that this server has never heard of. */
export async function whereaboutsOf(
  client: Client,
  owner: string,
): Promise<Whereabouts | undefined> {
  // The deepest workflow is the one that has the browser now.
  const user = (await openFamily(client, owner)).at(-1) ?? (await describe(client, owner));
  if (!user) return undefined;
  const { host, status, runs } = Listing.optional().parse(user.memo?.listing) ?? {};
  return {
    isOpen: isOpen(user),
    host,
    isAtWork: isOpen(user) && status !== "paused" && runs === undefined,
  };
}

/** Frees the room, and the browsers, of runs that ended or moved while this worker was dead or frozen. */
export async function keepTidy(
  services: Services,
  host: string,
  tenancy: Tenancy,
  toolkit: Toolkit,
  signal: AbortSignal,
): Promise<void> {
  async function sweep(): Promise<void> {
    await removeDeadPresences(services.home);
    const onDisk = new Map(
      (await tenantsIn(services.home)).map((tenant) => [tenant.owner, tenant]),
    );
    for (const owner of new Set([...tenancy.owners, ...onDisk.keys()])) {
      const now = await whereaboutsOf(services.client, owner);
      const mayBeOurs = now?.isOpen && (now.host ?? host) === host;
      if (!now || mayBeOurs || tenancy.hasJustClaimed(owner)) continue;
      tenancy.release(owner);
      // A worker with the same home has adopted the browser. Any other has built its own.
      const isAdopted = now.isOpen && homeOf(now.host ?? "") === homeOf(host);
      const tenant = isAdopted ? undefined : onDisk.get(owner);
      if (tenant)
        await toolkit.activities.closeBrowser(tenant, { signal, checkLease: async () => {} });
      else await toolkit.letGo(owner);
    }
  }

  do {
    await abortably(services.client, signal, sweep).catch((error: unknown) => {
      if (!signal.aborted) services.logs.browser.warn({}, `Could not tidy up: ${messageOf(error)}`);
    });
  } while (await tick(SWEEP_EVERY_MS, signal));
}

/** A worker's own task queue is `PREFIX/ID`, where workers with one home share the prefix. */
function homeOf(host: string): string {
  return host.slice(0, host.lastIndexOf("/"));
}
