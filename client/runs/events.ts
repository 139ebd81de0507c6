import { connect } from "../../worker/services.js";
import type { Settings } from "../../worker/settings.js";
import { explained, explaining } from "../errors.js";
import { follow } from "./follow.js";
import { locate, runOf } from "./locate.js";
import type { StreamEvent } from "./types.js";

export interface EventOptions {
  /** Leave out the events up to this `seq`. */
  after?: number;
  /** Aborting it ends the reading, and leaves the run as it is. */
  signal?: AbortSignal;
}

/** Reads a run's events, through any pause, up to `done`. It does none of the run's work. */
export async function* eventsOf(
  settings: Settings,
  id: string,
  options: EventOptions,
): AsyncGenerator<StreamEvent> {
  const services = await explaining(() => connect(settings));
  try {
    const run = await runOf(services, await locate(services, id));
    yield* follow(services, run, { ...options, until: "end", images: true });
  } catch (error) {
    throw explained(error);
  } finally {
    await services.close();
  }
}
