import { promptTokensOf } from "../../activities/model/money.js";
import type { Action } from "../../workflows/contract/action.js";
import type { BlobKey } from "../../workflows/contract/blob.js";
import type { Tally } from "../../workflows/contract/tally.js";
import type { Size } from "../../workflows/contract/task.js";
import type { ActionReport, StreamEvent } from "../runs/types.js";
import { noteOn, type Note } from "./notes.js";

export interface Deed extends Partial<ActionReport> {
  type: "deed";
  action?: Action;
  replayed?: boolean;
}

export type Entry = Deed | Note | { type: "thought"; text: string };

export interface Screenshot {
  /** Absent when the store no longer has it. */
  image?: BlobKey;
  viewport?: Size;
}

export type Spent = Pick<Tally, "usage" | "costUsd"> & { at: number };

/** A step as a reader sees it. A delegate's steps follow the one that started it. */
export interface Chapter {
  step: number;
  runId: string;
  url: string;
  /** The one that the model decided on. */
  screenshot?: Screenshot;
  entries: Entry[];
  /** Absent while the step is under way. */
  used?: { ms: number; tokens: number; costUsd?: number };
}

/** `end` is the run's tally at its end, if it has ended. */
export function chaptersOf(events: readonly StreamEvent[], end?: Spent): Chapter[] {
  const starts = events.filter((event) => event.type === "step_start");
  const tallies = [...starts.map(({ tally, at }) => ({ ...tally, at })), end];
  const chapters: Chapter[] = [];
  const current = new Map<string, Chapter>();
  const early: Chapter = { step: 0, runId: events[0]?.runId ?? "", url: "", entries: [] };
  for (const event of events) {
    if (event.type === "step_start") {
      const { step, runId, url } = event;
      const used = between(tallies[chapters.length], tallies[chapters.length + 1]);
      const chapter = { step, runId, url, entries: early.entries.splice(0), used };
      chapters.push(chapter);
      current.set(runId, chapter);
    }
    add(current.get(event.runId) ?? early, event);
  }
  return early.entries.length > 0 ? [...chapters, early] : chapters;
}

export function deedsOf({ entries }: Chapter): Deed[] {
  return entries.filter((entry) => entry.type === "deed");
}

export function tokensOf({ usage }: Pick<Tally, "usage">): number {
  return promptTokensOf(usage) + usage.outputTokens;
}

function between(from: Spent | undefined, to: Spent | undefined): Chapter["used"] {
  if (!from || !to) return undefined;
  const costUsd = to.costUsd === undefined ? undefined : to.costUsd - (from.costUsd ?? 0);
  return { ms: to.at - from.at, tokens: tokensOf(to) - tokensOf(from), costUsd };
}

function add(chapter: Chapter, event: StreamEvent): void {
  const { entries } = chapter;
  const last = deedsOf(chapter).at(-1);
  const open = last?.outcome ? undefined : last;
  if (event.type === "screenshot" && !last)
    chapter.screenshot = { image: event.image, viewport: event.viewport };
  if (event.type === "thinking") entries.push({ type: "thought", text: event.text });
  if (event.type === "action")
    entries.push({ type: "deed", action: event.action, replayed: event.replayed });

  if (open && event.type === "action_result") {
    const { ok, outcome, error, note } = event;
    Object.assign(open, { ok, outcome, error, note });
  } else if (open && event.type === "action_blocked" && event.action) {
    Object.assign(open, { ok: false, outcome: "blocked", error: event.reason });
  } else entries.push(...noteOn(event));
}
