import type { ModelActivities, PlanRequest } from "../../workflows/contract/model.js";
import type { Dependencies, Implementation } from "../dependencies.js";
import { learnHint } from "../memory/learn.js";
import { judge, plan } from "./advisers.js";
import { callModel } from "./call-model.js";
import { Connection, loadProvider } from "./connection.js";
import type { Studio } from "./messages.js";
import { Screenshots } from "./screenshots.js";
import { summarize } from "./summary.js";

export function createModelActivities(deps: Dependencies): Implementation<ModelActivities> {
  const screenshots = new Screenshots(deps.store);
  const studioFor = async ({
    run,
    model,
  }: Pick<PlanRequest, "run" | "model">): Promise<Studio> => ({
    store: deps.store,
    screenshots,
    connection: await Connection.open(deps, await deps.loadRun(run), model),
  });
  return {
    callModel: async (request, { signal }) =>
      callModel(request, await studioFor(request), deps, signal),
    summarize: async (request, { signal }) => summarize(request, await studioFor(request), signal),
    plan: async (request, { signal }) => plan(request, await studioFor(request), signal),
    judge: async (request, { signal }) => judge(request, await studioFor(request), signal),
    learnHint: (request, { signal }) => learnHint(request, deps, signal),
  };
}

/** Starts to load the model's SDK. If that fails, the first call to the model reports it. */
export function warmUp(model: string): void {
  void Promise.allSettled([loadProvider(model)]);
}
