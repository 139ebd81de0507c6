import { checkDomain } from "../../activities/browser/guards/domains.js";
import { Fence } from "../../activities/browser/guards/fence.js";
import { readLogin, unknownLogin } from "../../activities/browser/logins.js";
import type { Store } from "../../activities/store/store.js";
import { invalidOptions } from "../../workflows/contract/error.js";
import type { Task } from "../../workflows/contract/task.js";

/** A guard that could never match would be no guard, and nobody would notice. */
export function checkGuards({
  policy,
  secrets,
  startUrl,
}: Pick<Task, "policy" | "secrets" | "startUrl">): void {
  for (const domain of policy.allowedDomains ?? []) checkDomain(domain, "--allow-domain");
  for (const domain of policy.blockedDomains ?? []) checkDomain(domain, "--block-domain");
  for (const { name, domain } of secrets) checkDomain(domain, `--secret ${name}@DOMAIN`);
  const objection = startUrl && new Fence(policy).objectionToUrl(startUrl);
  if (objection)
    throw invalidOptions(`The start URL cannot be opened, since ${objection}: give another.`);
}

export async function checkLogin({ browser: { profile } }: Task, store: Store): Promise<void> {
  if (profile && !(await readLogin(store, profile))) throw invalidOptions(unknownLogin(profile));
}
