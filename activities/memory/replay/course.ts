// Where a run stands in a recording, judged only by what the run has done.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Action } from "../../../workflows/contract/action.js";
import { holds, widened } from "./bitmap.js";
import { pointsOf, sendsNothing, usesKeyboard, usesPointer, type Beat } from "./recording.js";

/** The options of one choice lie this close together. */
const SAME_CHOICE = { left: 160, right: 160, top: 80, bottom: 80 };

export const Course = z.object({
  /** The beats that need not be done any more. */
  done: z.array(z.int()),
  /** The beat that the last action was. Null if it was none, so that the focus may be anywhere. */
  last: z.int().nullable(),
  /** Actions of the model that were no beat, and may have been a submit. */
  strays: z.int(),
  /** The last action was a stray click, which typing would show to have been into a field. */
  clicked: z.boolean(),
  /** The model has gone a way of its own. */
  lost: z.boolean(),
});
export type Course = z.infer<typeof Course>;

export const START: Course = { done: [], last: -1, strays: 0, clicked: false, lost: false };

export interface Move {
  action: Action;
  replayed?: boolean;
  declared: boolean;
  /** The beat's action with this row's words. */
  expected(beat: Beat): Action | undefined;
  /** Whether the screen before the move passed the beat's check. */
  wasReadyFor(beat: Beat): boolean;
}

export function pendingOf({ done }: Course, beats: Beat[]): [index: number, beat: Beat][] {
  return [...beats.entries()].filter(([index]) => !done.includes(index));
}

/** Whether the first pending beat may be replayed, if the screen passes its check. */
export function allows(course: Course, index: number, beat: Beat): boolean {
  if (course.lost || beat.own || (course.strays > 0 && !beat.harmless)) return false;
  const hasNoPoint = usesPointer(beat.type) && (!beat.action || pointsOf(beat.action).length === 0);
  const followsOn = usesKeyboard(beat.type) || hasNoPoint || beat.type === "answerDialog";
  return !followsOn || course.last === index - 1;
}

export function advance(course: Course, beats: Beat[], move: Move): Course {
  const pending = pendingOf(course, beats);
  const [next] = pending;
  const found =
    next && standsIn(move, next[1], course) ? next : pending.find(([, beat]) => is(move, beat));
  if (!found) {
    const last = beats[course.last ?? -1];
    return last && clicksAgain(move.action, last) ? course : strayed(course, move.action);
  }

  const [index, beat] = found;
  const isTyping = beat.type === "type";
  const strays = course.strays - Number(isTyping && course.clicked);
  const skipped = pending.filter(([earlier]) => earlier < index);
  const settled = isTyping ? wayInto(index, skipped) : [];
  const open = skipped.filter(([earlier]) => !settled.includes(earlier));
  const isCaughtUp = areMadeUpFor(open, strays);
  if (isCaughtUp) settled.push(...open.map(([earlier]) => earlier));
  return {
    done: [...course.done, ...settled, index],
    last: index,
    // By doing the very beat that was due, the model shows that its strays did not do it.
    strays: isCaughtUp && !move.replayed && beat.type !== "wait" ? 0 : strays,
    clicked: false,
    lost: course.lost || (!isCaughtUp && !beat.harmless),
  };
}

/** A model that takes over at a field tends to click it first, though it has the focus. */
function clicksAgain(action: Action, { type, harmless, control }: Beat): boolean {
  const [point] = action.type === "click" && type === "click" ? pointsOf(action) : [];
  return harmless && point !== undefined && control !== undefined && holds(control, point);
}

function strayed(course: Course, action: Action): Course {
  if (["wait", "writeState", "askPerson"].includes(action.type)) return course;
  const intoField = action.type === "type" && course.clicked;
  return {
    ...course,
    last: null,
    strays: course.strays + Number(!sendsNothing(action)) - Number(intoField),
    clicked: /click/i.test(action.type) || (course.clicked && action.type === "keyPress"),
    // Nothing is known of what a delegate did.
    lost: course.lost || action.type === "delegate",
  };
}

/** The same words, or the same action on a screen that is the same. */
function is({ action, expected, wasReadyFor }: Move, beat: Beat): boolean {
  const recorded = beat.type === action.type && beat.type !== "wait" && expected(beat);
  if (!recorded) return false;
  if (action.type === "type") return isDeepStrictEqual(action, recorded);
  const [point, ...more] = pointsOf(action);
  const isOnControl = point && more.length === 0 && beat.control && holds(beat.control, point);
  const aimed = isOnControl ? { ...action, ...pointsOf(recorded)[0] } : action;
  return JSON.stringify(aimed) === JSON.stringify(recorded) && wasReadyFor(beat);
}

/** Whether the move is the model's way, this time, of a beat that had to be left to it. */
function standsIn({ action, declared, expected }: Move, beat: Beat, course: Course): boolean {
  if (action.type !== beat.type) return false;
  if (action.type === "wait") return true;
  if (!usesPointer(beat.type)) {
    const isInPlace = !usesKeyboard(beat.type) || (course.last !== null && course.strays === 0);
    return isInPlace && (beat.own === "declared" || !expected(beat));
  }
  const [point] = pointsOf(action);
  const isNear = point && beat.control && holds(widened(beat.control, SAME_CHOICE), point);
  if (beat.own === "declared") return declared || Boolean(isNear);
  return !beat.likeness && Boolean(isNear);
}

/** The clicks and keys that only led to the field in which the beat at `index` types. */
function wayInto(index: number, skipped: [number, Beat][]): number[] {
  const beat = skipped.find(([earlier]) => earlier === index - 1)?.[1];
  const leads = beat?.harmless && beat.type !== "type" && !beat.own;
  return leads ? [index - 1, ...wayInto(index - 1, skipped)] : [];
}

/** Typing cannot be made up for, and each possible submit takes a stray of its own. */
function areMadeUpFor(skipped: [number, Beat][], strays: number): boolean {
  const beats = skipped.map(([, beat]) => beat);
  const submits = beats.filter((beat) => !beat.harmless).length;
  return beats.every((beat) => beat.type !== "type") && submits <= strays;
}
