import { isDeepStrictEqual } from "node:util";
import type { Functions } from "../../activities/checks.js";
import { checkTask } from "../../activities/tasks/checks.js";
import { assign } from "../../activities/tasks/index.js";
import type { Services } from "../../worker/services.js";
import { reassignFamily, resumeFamily } from "../../worker/take-over.js";
import { invalidOptions } from "../../workflows/contract/error.js";
import { rootOf } from "../../workflows/contract/queues.js";
import type { RunInput, RunRecord } from "../../workflows/contract/run.js";
import { Task } from "../../workflows/contract/task.js";
import { checkNoLowerLimits, checkNoNewGuards } from "../options/kept-guards.js";
import { checkEquipped } from "../options/readiness.js";
import type { Changes, Options } from "../options/schema.js";
import { amended, isAmendment, withRoomToGoOn } from "./amend.js";
import type { Engagement } from "./launch.js";
import { locate, runOf, unlessBatch, withId, type Located } from "./locate.js";
import { meansOf, type Means } from "./prepare.js";
import { startOptions, tryStart } from "./start.js";

/** Makes an id ready to go on, with `changes` made to it. Its stored task says the rest. */
export async function resumeRun(
  id: string,
  options: Options,
  configured?: Functions,
  changes: Changes = options,
): Promise<Engagement> {
  const { settings } = await meansOf(options);
  return withId(settings, id, async (services, found) => {
    const run = await runOf(services, unlessBatch(found));
    const carriesOn = !run.isOpen && isAmendment(changes);
    if (!run.isOpen && !carriesOn)
      return { settings, functions: {}, target: { ...run, isNew: false } };
    if (carriesOn) checkFellShort(run);

    const stored = await storedTask(services, run);
    const task = amended(stored, changes);
    checkNoNewGuards(options, task, await baseOf(services, found));
    const means = await meansFor(run, task, options, configured);
    if (carriesOn) await carryOn(services, run, task, changes);
    else await wake(services, run, isDeepStrictEqual(task, stored) ? undefined : task);
    return { ...means, target: { ...(await locate(services, run.id)), isNew: false } };
  });
}

/** Throws unless this process could finish the id's open run. Of a session, returns what it was made with. */
export async function checkResumable(
  id: string,
  options: Options,
): Promise<{ base?: Task; taskQueue?: string }> {
  return withId((await meansOf(options)).settings, id, async (services, found) => {
    const run = await runOf(services, unlessBatch(found));
    const base = await baseOf(services, found);
    if (run.isOpen) {
      const task = await storedTask(services, run);
      checkNoNewGuards(options, task, base);
      checkNoLowerLimits(options, task, base);
      await meansFor(run, task, options);
    }
    return { base, taskQueue: found.isPrivate ? undefined : found.taskQueue };
  });
}

async function meansFor(
  found: Located,
  task: Task,
  options: Options,
  configured?: Functions,
): Promise<Means> {
  const means = await meansOf(options, task.model, configured);
  checkTask(task);
  if (found.isPrivate) await checkEquipped(task, means.settings, means.functions);
  return means;
}

async function baseOf({ store }: Services, { origin }: Located): Promise<Task | undefined> {
  return origin && store.getJson(origin.task, Task);
}

async function storedTask(services: Services, found: Located): Promise<Task> {
  // A child has no listing until a worker has started it, and has its parent's task.
  const { listing } = found.listing ? found : await locate(services, rootOf(found.id));
  return services.store.getJson(listing?.task ?? "", Task);
}

async function wake(services: Services, run: Located, task: Task | undefined): Promise<void> {
  const { client, store } = services;
  if (task) await reassignFamily(client, run.id, await assign(store, rootOf(run.id), task));
  // On a private queue, taking the lock does this.
  else if (!run.isPrivate) await resumeFamily(client, run.id);
}

function checkFellShort({ id, listing }: Located): void {
  if (listing?.status === "success")
    throw invalidOptions(`"${id}" has succeeded already: start a new run.`);
  if (id !== rootOf(id) || listing?.status === "running")
    throw invalidOptions(`"${id}" cannot be carried on by itself: start a new run.`);
}

/** Starts a new execution from the transcript and the checkpoint of one that fell short. */
async function carryOn(
  services: Services,
  run: Located,
  task: Task,
  changes: Changes,
): Promise<void> {
  const { id, taskQueue, firstRunId, origin } = run;
  const { state }: RunRecord = await services.client.workflow.getHandle(id).result();
  const assignment = await assign(services.store, id, withRoomToGoOn(task, state.tally, changes));
  const input: RunInput = { assignment, state, carriesOn: { workflowId: id, runId: firstRunId } };
  // If this is refused, another `resume` was first, and this one watches.
  await tryStart(
    services,
    "run",
    startOptions({ id, kind: "run", taskQueue, input, ...assignment }, origin),
  );
}
