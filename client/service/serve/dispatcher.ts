import { setMaxListeners } from "node:events";
import { Semaphore } from "async-mutex";
import { z } from "zod";
import { messageOf } from "../../../common/errors.js";
import { LinkedAbort } from "../../../common/linked-abort.js";
import { tick } from "../../../common/waiting.js";
import { acquireLock, claimPathOf, type Lock } from "../../../worker/lock.js";
import { closePausedBrowser } from "../../../worker/orphans.js";
import { LumenError } from "../../../workflows/contract/error.js";
import { describeBatch } from "../batch/snapshot.js";
import type { ServiceContext } from "../context.js";
import type { RunService } from "../run-service.js";
import type { RunInfo } from "../temporal/lookup.js";
import type { Workload } from "../workload.js";
import { KeyedMutex } from "./keyed-mutex.js";
import { Records } from "./records.js";
import { untilUnpaused } from "./until-unpaused.js";

const RETRY_MS = 2000;
/** What a person has just decided goes before what has yet to start. */
const PRIORITY = { fresh: 0, decided: 1 };

/** Written before the work is started, and removed once it has ended and that has been announced. */
const WorkRecord = z.object({ job: z.string().optional(), at: z.number() });

interface Entry {
  workload: Workload;
  /** Aborts when the id is submitted again. */
  resubmitted: AbortController;
  claim?: Lock;
}

/** Sees the service's runs and batches through, so many browsers at a time. */
export class Dispatcher implements AsyncDisposable {
  private readonly entries = new Map<string, Entry>();
  private readonly loops = new Set<Promise<void>>();
  /** The paused runs that still have a browser, oldest first. */
  private readonly pausedRuns = new Set<string>();
  private readonly ids = new KeyedMutex();
  private readonly closing = new AbortController();
  private readonly browsers: Semaphore;
  private readonly records: Records<typeof WorkRecord>;

  constructor(
    private readonly service: RunService,
    private readonly context: ServiceContext,
    readonly concurrency: number,
  ) {
    this.browsers = new Semaphore(concurrency);
    this.records = new Records(context.settings.home, "work", WorkRecord);
    setMaxListeners(0, this.closing.signal);
  }

  /** How many ids have yet to end. */
  get size(): number {
    return this.entries.size;
  }

  has(id: string): boolean {
    return this.entries.has(id);
  }

  /** The ids that an earlier service left unfinished, oldest first. */
  async unfinished(): Promise<string[]> {
    const times = new Map<string, number>();
    for (const id of await this.records.names())
      times.set(id, (await this.records.read(id))?.at ?? 0);
    return [...times].toSorted(([, a], [, b]) => a - b).map(([id]) => id);
  }

  /** `prepare` starts or resumes the id, and is told the job that it was first submitted for. */
  submit(
    id: string,
    job: string | undefined,
    prepare: (job?: string) => Promise<Workload>,
  ): Promise<void> {
    return this.ids.run(id, async () => {
      const earlier = await this.records.read(id);
      if (!earlier) await this.records.write(id, { job, at: Date.now() });
      const workload = await prepare(earlier?.job ?? job).catch(async (error: unknown) => {
        if (isNothingToTakeUp(error, Boolean(earlier))) await this.records.remove(id);
        throw error;
      });
      if (earlier || workload.info.isOpen || workload.isNew) this.take(id, workload);
      else await this.records.remove(id);
    });
  }

  /** Work under way stops where it is, and the next service takes it up. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.closing.abort();
    this.browsers.cancel();
    await Promise.all(this.loops);
  }

  private take(id: string, workload: Workload): void {
    const known = this.entries.get(id);
    if (known) {
      known.workload = { ...workload, worker: workload.worker ?? known.workload.worker };
      return known.resubmitted.abort();
    }
    const claim = acquireLock(claimPathOf(this.context.settings.home, id));
    const entry = { workload, resubmitted: new AbortController(), claim };
    this.entries.set(id, entry);
    const loop = this.serve(id, entry).finally(() => this.loops.delete(loop));
    this.loops.add(loop);
  }

  private async serve(id: string, entry: Entry): Promise<void> {
    const { signal } = this.closing;
    for (let priority = PRIORITY.fresh; !signal.aborted; priority = PRIORITY.decided) {
      try {
        await this.inTurn(entry, priority);
        if (await this.ids.run(id, () => this.releaseIfOver(id, entry))) return;
        await this.park(entry);
      } catch (error) {
        if (signal.aborted) break;
        const message = `It stopped, and is taken up again: ${messageOf(error)}`;
        this.context.settings.logs.loop.error({ runId: id }, message);
        await tick(RETRY_MS, signal);
      }
    }
    entry.claim?.release();
  }

  private async inTurn(entry: Entry, priority: number): Promise<void> {
    const weight = await this.browsersOf(entry.workload.info);
    this.closing.signal.throwIfAborted();
    // While it waits, another process may work on it and die, so it is no longer new.
    if (weight > this.browsers.getValue()) entry.workload = { ...entry.workload, isNew: false };
    if (weight === 0) return this.work(entry);
    await this.browsers.runExclusive(() => this.work(entry), weight, priority);
  }

  private async browsersOf({ id, kind, isOpen, isPrivate }: RunInfo): Promise<number> {
    if (!isOpen || !isPrivate) return 0;
    if (kind !== "batch") return 1;
    const { snapshot } = await describeBatch(await this.context.connect(), id);
    return Math.min(snapshot.state.terms.concurrency, this.concurrency);
  }

  /** Until it ends or pauses. */
  private async work(entry: Entry): Promise<void> {
    const { workload } = entry;
    entry.workload = { ...workload, isNew: false };
    entry.resubmitted = new AbortController();
    const info = await this.service.find(workload.info.id);
    this.pausedRuns.delete(info.id);
    // A sync may bring rows with secrets of their own while the batch is at work.
    const worker = workload.worker && {
      ...workload.worker,
      secretsOf: (runId: string) => entry.workload.worker?.secretsOf?.(runId),
    };
    const { signal } = this.closing;
    await using execution = await this.service.execute({ ...workload, info, worker }, { signal });
    if (info.kind === "batch") await execution.batch({});
    else for await (const _ of execution.events());
  }

  private async releaseIfOver(id: string, entry: Entry): Promise<boolean> {
    const info = await this.service.find(id);
    if (info.isOpen || entry.resubmitted.signal.aborted) return false;
    // An execution only warns if it cannot, whereas this is tried until it can.
    await this.service.outbox.announce(info);
    await this.records.remove(id);
    this.entries.delete(id);
    entry.claim?.release();
    return true;
  }

  /** Paused work holds no slot. */
  private async park({ workload: { info }, resubmitted }: Entry): Promise<void> {
    using over = new LinkedAbort(resubmitted.signal, this.closing.signal);
    if (over.signal.aborted) return;
    if (info.kind === "run" && info.isPrivate) await this.keepBrowser(info.id);
    try {
      const wasPaused = await untilUnpaused(await this.context.connect(), info, over.signal);
      if (!wasPaused) await tick(RETRY_MS / 4, over.signal);
    } catch (error) {
      if (!over.signal.aborted) throw error;
    }
  }

  /** As many paused runs keep their browsers as may be at work. The others go on from checkpoints. */
  private async keepBrowser(id: string): Promise<void> {
    const [oldest = id] = this.pausedRuns.add(id);
    if (this.pausedRuns.size <= this.concurrency) return;
    this.pausedRuns.delete(oldest);
    await closePausedBrowser(await this.context.connect(), oldest);
  }
}

/** When the server does not answer, a start may have arrived all the same. */
function isNothingToTakeUp(error: unknown, wasRecorded: boolean): boolean {
  const code = error instanceof LumenError ? error.code : undefined;
  return wasRecorded ? code === "NOT_FOUND" : code !== "SERVER_UNREACHABLE";
}
