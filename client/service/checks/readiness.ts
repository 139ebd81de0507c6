import { checkSecrets } from "../../../activities/browser/secrets/value.js";
import { readHints } from "../../../activities/memory/hints.js";
import { missingSetting } from "../../../activities/model/catalog.js";
import { modelsOf, NO_MODEL, routeOf } from "../../../activities/model/route.js";
import { CacheEntry } from "../../../activities/replay/cache.js";
import { flagsOf, valueAt } from "../../../common/options/declare.js";
import { customGates, modelVerifiers } from "../../../common/options/functions.js";
import { nameOf } from "../../../common/options/parse.js";
import { Options } from "../../../common/options/run.js";
import type { Settings } from "../../../common/settings.js";
import type { UserFunctions } from "../../../common/user-functions.js";
import { CHROME, findProgram } from "../../../worker/programs.js";
import { invalidOptions } from "../../../workflows/contract/error.js";
import type { Task } from "../../../workflows/contract/task.js";

/** Whether this process has all that it takes to work on the task. */
export async function checkRunsHere(
  task: Task,
  { variables }: Settings,
  functions: UserFunctions,
): Promise<void> {
  for (const model of modelsOf(task)) {
    const missing = missingSetting(model, task, variables);
    if (missing) throw invalidOptions(missing);
  }
  const unset = [...task.variables, ...task.secrets.map(({ name }) => name)].find(
    (name) => !variables[name],
  );
  if (unset)
    throw invalidOptions(`The task needs the variable ${unset}, which is not set: set it.`);
  await checkSecrets(task.secrets, variables);
  checkFunctions(task, functions);
  if (task.workflowMemory) await readHints(task.workflowMemory);
  if (task.browser.type === "local") await findProgram(CHROME, variables);
}

/** With no model and no recording, every row would only wait for a person. */
export async function checkRecorded(task: Task): Promise<void> {
  const { model, cacheDir, teaches } = task;
  if (model !== NO_MODEL || !cacheDir || teaches) return;
  if ((await new CacheEntry(cacheDir, task).read()).recordings.length > 0) return;
  throw invalidOptions(
    `There is no model key, and ${cacheDir} has no recording of this task: make one with \`lumen teach\` and the same task, or set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY.`,
  );
}

function checkFunctions(task: Task, functions: UserFunctions): void {
  const { hook, verifiers } = task;
  const gates = verifiers.flatMap((verifier) => (verifier.type === "custom" ? verifier.name : []));
  const gate = gates.find((name) => !functions.verifiers?.[name]);
  const adapter = modelsOf(task)
    .map((model) => routeOf(model))
    .find(({ provider, id }) => provider === "adapter" && !functions.adapters?.[id])?.id;
  const missing =
    (hook && !functions.hooks?.[hook] && `hook "${hook}"`) ||
    (gate && `verifier "${gate}"`) ||
    (adapter && `adapter "${adapter}"`);
  if (!missing) return;
  throw invalidOptions(
    `The task cannot go on without its ${missing}: pass it to Agent.resume, or export it from the module that --config names.`,
  );
}

/** A shared worker takes keys, endpoints, folders and functions from its own settings only. */
export function checkShareable(options: Options): void {
  for (const { path, onWorker } of flagsOf(Options)) {
    if (!onWorker || valueAt(options, path) === undefined) continue;
    throw invalidOptions(
      `${nameOf(path)} cannot go with a task queue: it belongs on the worker, as ${onWorker}.`,
    );
  }
  const judges = modelVerifiers(options);
  if (judges.some(({ named }) => named?.apiKey ?? named?.baseURL)) {
    throw invalidOptions(
      "A verifier's key or endpoint cannot go with a task queue: it belongs on the worker.",
    );
  }
  const hasGate = customGates(options).length > 0 || judges.some(({ adapter }) => adapter);
  if (hasGate || typeof options.preActionHook === "function") {
    throw invalidOptions(
      "A function cannot go to a task queue: export it from the worker's --config module, and give its name.",
    );
  }
}
