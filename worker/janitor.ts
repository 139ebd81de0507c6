import type { Client } from "@temporalio/client";
import { messageOf } from "../activities/errors.js";
import { Listing } from "../workflows/contract/listing.js";
import { describe, isOpen, openFamily } from "./family.js";
import type { Services } from "./services.js";
import type { Tenancy } from "./tenancy.js";
import { tick } from "./tick.js";
import { abortably } from "./abortably.js";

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
  signal: AbortSignal,
): Promise<void> {
  async function sweep(): Promise<void> {
    for (const owner of tenancy.owners) {
      const now = await whereaboutsOf(services.client, owner);
      const mayBeOurs = now?.isOpen && (now.host ?? host) === host;
      if (!now || mayBeOurs || tenancy.hasJustClaimed(owner)) continue;
      tenancy.release(owner);
    }
  }

  do {
    await abortably(services.client, signal, sweep).catch((error: unknown) => {
      if (!signal.aborted) services.logs.browser.warn({}, `Could not tidy up: ${messageOf(error)}`);
    });
  } while (await tick(SWEEP_EVERY_MS, signal));
}
