import type { Functions } from "../../activities/checks.js";
import { messageOf } from "../../activities/errors.js";
import { invalidOptions } from "../../workflows/contract/error.js";
import { attend, type Attendance } from "../runs/attend.js";
import { follow } from "../runs/follow.js";
import { launchRun, type Engagement } from "../runs/launch.js";
import type { Located } from "../runs/locate.js";
import { standingPause } from "../runs/pauses.js";
import { resumeRun } from "../runs/resume.js";
import type { Charter, TaskRequest } from "./charter.js";

/** Works on a server's tasks in the background, so that each outlives the call that started it. */
export class Desk implements AsyncDisposable {
  private readonly closing = new AbortController();
  /** By id: settles once the task is being served, and `over` once it no longer is. */
  private readonly jobs = new Map<string, Promise<{ over: Promise<void> }>>();

  constructor(
    private readonly charter: Charter,
    private readonly functions: Functions | undefined,
    private readonly concurrency = 4,
  ) {}

  async start(request: TaskRequest): Promise<string> {
    const options = this.charter.optionsFor(request);
    const { id = "" } = options;
    await this.engage(id, () => launchRun(options, this.functions));
    return id;
  }

  /** Takes up a task that an earlier server left, or that paused for trouble. */
  takeUp(id: string): Promise<void> {
    return this.engage(id, () => resumeRun(id, this.charter.credentials, this.functions));
  }

  /** Open tasks pause, and a later server takes them up. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.closing.abort();
    await Promise.allSettled([...this.jobs.values()].map(async (job) => (await job).over));
  }

  private async engage(id: string, prepare: () => Promise<Engagement>): Promise<void> {
    if (this.jobs.has(id)) return void (await this.jobs.get(id));
    if (this.jobs.size >= this.concurrency) {
      const open = [...this.jobs.keys()].join(", ");
      throw invalidOptions(`No more tasks may be open at once: wait for or cancel one of ${open}.`);
    }
    const job = prepare().then(async (engagement) => {
      const attendance = await attend(engagement, this.closing.signal);
      return { over: this.serve(attendance, engagement.target) };
    });
    this.jobs.set(id, job);
    await job.catch((error: unknown) => {
      this.jobs.delete(id);
      throw error;
    });
  }

  private async serve(attendance: Attendance, run: Located): Promise<void> {
    try {
      await using held = attendance;
      await untilEndOrTrouble(held, run).finally(() => this.jobs.delete(run.id));
    } catch (error) {
      if (this.closing.signal.aborted) return;
      attendance.services.logs.loop.error({ runId: run.id }, `It stopped: ${messageOf(error)}`);
    }
  }
}

/** An approval then takes effect at once, whereas trouble is left to whoever resumes the task. */
async function untilEndOrTrouble({ services, signal }: Attendance, run: Located): Promise<void> {
  for await (const event of follow(services, run, { until: "end", signal })) {
    if (event.type !== "paused" || event.pause.reason !== "trouble") continue;
    if ((await standingPause(services, run.id))?.id === event.pause.id) return;
  }
}
