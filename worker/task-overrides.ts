import { resolve } from "node:path";
import { ownerOfBaseURL } from "../activities/model/catalog.js";
import { withRouting } from "../activities/model/route.js";
import type { NamedSecret } from "../common/options/secret.js";
import type { Variables } from "../common/variables.js";
import type { Task } from "../workflows/contract/task.js";

/** What a shared worker brings to every task. */
export interface TaskOverrides extends Pick<
  Task,
  "baseURL" | "downloadDir" | "cacheDir" | "workflowMemory"
> {
  /** Variables that tasks may have typed. Without a domain, on the host of their start URL. */
  secrets?: NamedSecret[];
}

/** Whoever can start a task must not be able to point the worker's keys or files somewhere else. */
export function withOverrides(task: Task, own: TaskOverrides, variables: Variables): Task {
  const startHost = URL.parse(task.startUrl ?? "")?.hostname;
  const secrets = (own.secrets ?? []).flatMap(({ name, domain = startHost }) =>
    domain && !task.withoutSecrets ? [{ name, domain }] : [],
  );
  const type = task.browser.type === "local" && variables.LUMEN_CDP ? "cdp" : task.browser.type;
  const overridden = {
    ...task,
    secrets,
    // On a task with a vendor's models only, it would be sent that vendor's key.
    baseURL: ownerOfBaseURL(task) === "compatible" ? own.baseURL : undefined,
    downloadDir: own.downloadDir && resolve(own.downloadDir),
    cacheDir: own.cacheDir && resolve(own.cacheDir),
    workflowMemory: own.workflowMemory && resolve(own.workflowMemory),
    browser: { ...task.browser, type, url: undefined, proxy: undefined },
  };
  return withRouting(overridden, variables);
}
