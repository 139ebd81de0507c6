import { isWorkedOn } from "../../worker/lock.js";
import type { Services } from "../../worker/services.js";
import type { Listing } from "../../workflows/contract/listing.js";
import type { Pause } from "../../workflows/contract/pause.js";
import { Account } from "./account.js";
import { follow } from "./follow.js";
import type { Located } from "./locate.js";
import { standingPause } from "./pauses.js";
import type { RunResult, StreamEvent } from "./types.js";

/** A result so far: a run that is at work has the status `running`. */
export type RunView = Omit<RunResult, "status"> & Pick<Listing, "status">;

/** Why an open id is not at work, if it is not. */
export async function pauseOf(
  services: Services,
  { id, isPrivate }: Located,
): Promise<Pause | undefined> {
  const pause = await standingPause(services, id);
  if (pause || !isPrivate || isWorkedOn(services.home, id)) return pause;
  return { id: `${id}#0`, reason: "trouble", message: "No process is working on it." };
}

/** Where a run stands now, and its events so far. It does not wait, and takes no worker. */
export async function inspect(
  services: Services,
  run: Located,
): Promise<{ view: RunView; events: StreamEvent[] }> {
  const account = new Account(services, run.id);
  const events: StreamEvent[] = [];
  for await (const event of follow(services, run, { until: "now" }, account)) events.push(event);
  const last = events.at(-1);
  if (last?.type === "done") return { view: last.result, events };
  const pause = await pauseOf(services, run);
  const result = await account.result({ ending: { status: "paused", pause } });
  return { view: { ...result, status: pause ? "paused" : "running" }, events };
}
