import { LRUCache } from "lru-cache";
import type { ModelActivities, PlanRequest } from "../../workflows/contract/model.js";
import type { Dependencies, Implementation } from "../dependencies.js";
import { learnHint } from "../memory/learn.js";
import { judge, plan } from "./advisers.js";
import { callModel } from "./call-model.js";
import { Connection, loadProvider } from "./connection.js";
import type { Studio } from "./messages.js";
import { Screenshots, type Album } from "./screenshots.js";
import { summarize } from "./summary.js";

/** A run shows most of its images again at its next step. Those of an ended run are pushed out. */
const ALBUMS = {
  max: 32,
  maxSize: 64 * 2 ** 20,
  sizeCalculation: (album: Album) =>
    [...album.values()].reduce((bytes, { base64 }) => bytes + base64.length, 1),
};

export function createModelActivities(deps: Dependencies): Implementation<ModelActivities> {
  const albums = new LRUCache<string, Album>(ALBUMS);
  const studioFor = async ({
    run,
    model,
  }: Pick<PlanRequest, "run" | "model">): Promise<Studio> => ({
    store: deps.store,
    screenshots: new Screenshots(deps.store, albums.get(run.id)),
    connection: await Connection.open(deps, await deps.loadRun(run), model),
  });
  return {
    async callModel(request, { signal }) {
      const studio = await studioFor(request);
      const decision = await callModel(request, studio, deps, signal);
      albums.set(request.run.id, studio.screenshots.made);
      return decision;
    },
    summarize: async (request, { signal }) => summarize(request, await studioFor(request), signal),
    plan: async (request, { signal }) => plan(request, await studioFor(request), signal),
    judge: async (request, { signal }) => judge(request, await studioFor(request), signal),
    learnHint: (request, { signal }) => learnHint(request, deps, signal),
  };
}

/** Starts to load the model's SDK. If that fails, the first call to the model reports it. */
export function warmUp(model: string): void {
  // Node loads its own `fetch` at the first use of any part of it.
  void Promise.allSettled([loadProvider(model).then(() => new Headers())]);
}
