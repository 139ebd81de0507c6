import { ScheduleNotFoundError, type ScheduleDescription } from "@temporalio/client";
import { unlessThrown } from "../../../common/errors.js";
import type { Services } from "../../../worker/services.js";
import { FIRING_TYPE } from "../../../workflows/contract/firing.js";
import { workflowTaskTimeoutMs } from "../../../workflows/contract/timeouts.js";
import type { Cron } from "./cron.js";

/**
 * A firing that no service has taken gives way to the next, so of those that were missed only the
 * latest runs. One that is taken ends as soon as it has started its work.
 */
const POLICIES = { overlap: "TERMINATE_OTHER", catchupWindow: "365 days" } as const;

/** The Temporal Schedules of one service, by the names of their jobs. */
export class Schedules {
  readonly taskQueue: string;

  constructor(
    private readonly services: Services,
    serviceId: string,
  ) {
    this.taskQueue = `lumen-service/${serviceId}`;
  }

  describe(job: string): Promise<ScheduleDescription | undefined> {
    return unlessThrown(ScheduleNotFoundError, this.handleOf(job).describe());
  }

  /** One that is as it should be is left alone, so that it still catches up on what it missed. */
  async put(job: string, cron: Cron): Promise<void> {
    const year = new Date().getUTCFullYear();
    const source = `${cron.expression} ${cron.timezone} ${year}`;
    const found = await this.describe(job);
    if (found?.action.memo?.source === source) return;
    const scheduleId = this.idOf(job);
    const action = {
      type: "startWorkflow" as const,
      workflowType: FIRING_TYPE,
      workflowId: scheduleId,
      taskQueue: this.taskQueue,
      workflowTaskTimeout: workflowTaskTimeoutMs(this.services.workerTimeoutMs),
      args: [{ job }],
      memo: { source },
    };
    const schedule = { spec: cron.spec(year), action, policies: POLICIES };
    if (found) await this.handleOf(job).update(({ state }) => ({ ...schedule, state }));
    else await this.services.client.schedule.create({ scheduleId, ...schedule });
  }

  setPaused(job: string, isPaused: boolean): Promise<void> {
    return isPaused ? this.handleOf(job).pause() : this.handleOf(job).unpause();
  }

  remove(job: string): Promise<void> {
    return unlessThrown(ScheduleNotFoundError, this.handleOf(job).delete());
  }

  private handleOf(job: string) {
    return this.services.client.schedule.getHandle(this.idOf(job));
  }

  private idOf(job: string): string {
    return `@${this.taskQueue}/${job}`;
  }
}
