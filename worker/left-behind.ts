import { tenantsIn } from "../activities/browser/record.js";
import { rootOf } from "../workflows/contract/queues.js";
import { abortably } from "./abortably.js";
import { describe, isOpen } from "./family.js";
import { lockPathOf, removeIfDead } from "./lock.js";
import type { Services } from "./services.js";

const DEADLINE_MS = 30_000;

/** Clears away this home's lock and browsers of an id that ended without doing so, as by a termination in Temporal. */
export async function closeLeftBehind(services: Services, id: string): Promise<void> {
  const { client, home } = services;
  const root = rootOf(id);
  removeIfDead(lockPathOf(home, root));
  const tenants = (await tenantsIn(home)).filter(({ owner }) => rootOf(owner) === root);
  if (tenants.length === 0) return;
  const signal = AbortSignal.timeout(DEADLINE_MS);
  const workflow = await abortably(client, signal, () => describe(client, root));
  if (workflow && isOpen(workflow)) return;

  const { createToolkit } = await import("./activities.js");
  const { activities, disconnect } = createToolkit(services, { onlyCleansUp: true });
  const attempt = { signal, checkLease: async () => {} };
  await Promise.all(tenants.map((tenant) => activities.closeBrowser(tenant, attempt))).finally(
    disconnect,
  );
}
