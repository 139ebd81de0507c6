import { checkGuards, checkLogin, checkTask } from "../../../activities/tasks/checks.js";
import { taskOf } from "../../../activities/tasks/from-options.js";
import { storeTask } from "../../../activities/tasks/index.js";
import type { LoginOptions } from "../../../common/options/login.js";
import type { Options } from "../../../common/options/run.js";
import type { Settings } from "../../../common/settings.js";
import type { WorkerConfig } from "../../../worker/activities.js";
import { invalidOptions } from "../../../workflows/contract/error.js";
import { Id } from "../../../workflows/contract/id.js";
import type { RunInput, TaskRef } from "../../../workflows/contract/run.js";
import type { Task } from "../../../workflows/contract/task.js";
import { checkRecorded, checkShareable } from "../checks/readiness.js";
import type { ServiceContext } from "../context.js";
import { settingsFor, workerConfigFor, type Workload } from "../workload.js";
import { newId, startOnce } from "../temporal/start.js";

export async function startRun(
  context: ServiceContext,
  options: Options & Pick<Task, "onlyLogsIn">,
): Promise<Workload> {
  const { id = newId("run"), taskQueue } = options;
  const { taskRef, worker } = await prepareRun(context, options, id);
  const input: RunInput = { assignment: taskRef };
  const request = { id, kind: "run" as const, taskQueue, input, ...taskRef };
  return { ...(await startOnce(await context.connect(), request)), worker };
}

export function startLogin(
  context: ServiceContext,
  name: string,
  options: LoginOptions,
): Promise<Workload> {
  const { instruction, browser } = options;
  return startRun(context, {
    ...options,
    login: instruction,
    onlyLogsIn: true,
    browser: { ...browser, profile: profileName(name) },
  });
}

export function profileName(name: string | undefined): string {
  const { data, error } = Id.safeParse(name);
  if (error) throw invalidOptions(`A profile's name ${error.issues[0]?.message}.`);
  return data;
}

/** Checks all that can be checked before anything is started, and stores the task. */
export async function prepareRun(
  context: ServiceContext,
  options: Options,
  scope: string,
  base?: Task,
): Promise<{ task: Task; taskRef: TaskRef; worker: WorkerConfig }> {
  if (!options.instruction && !base?.instruction) {
    throw invalidOptions(
      'There is no task: say what to do, as in `lumen run "Find the price" --url example.com`.',
    );
  }
  if (options.taskQueue) checkShareable(options);
  const settings = settingsFor(context.settings, options, options.model ?? base?.model);
  const task = await taskOf(options, settings, scope, base);
  checkTask(task);
  await checkRecorded(task);
  await checkLogin(task, settings.store);
  const worker = await workerConfigFor(context, options, task, !options.taskQueue);
  return { task, taskRef: await storeTask(settings.store, scope, task), worker };
}

/** For options that are to bind tasks which are not known yet. */
export async function checkOptions(settings: Settings, options: Options): Promise<void> {
  const { policy, secrets, startUrl, taskQueue } = options;
  if (taskQueue) checkShareable(options);
  checkGuards(await taskOf({ model: "none", policy, secrets, startUrl }, settings, "check"));
}
