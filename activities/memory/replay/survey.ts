// Finds, for each action of a run, the parts of the screen that a replay has to check.
import type { Action, Point } from "../../../workflows/contract/action.js";
import { boxAt, holds, hull, touches, whole, type Bitmap, type Box } from "./bitmap.js";
import { changesBetween, fieldsFilled, follow } from "./fields.js";
import { controlAt, likenessOf } from "./likeness.js";
import { pointsOf, usesKeyboard, usesPointer, type Beat, type Scene } from "./recording.js";

const MOST_FOCUS_BOXES = 6;

/** What the pixels have shown so far. */
export interface Survey {
  /** Those on the screen that the run has typed in. */
  fields: Box[];
  /** Where the last action left the focus, as far as that shows. */
  focus: Box[];
  /** The page on which a secret was typed that could not be found, to blank it. */
  exposedOn?: string;
}

export type Sighting = Pick<Beat, "likeness" | "control">;

/** What to check before the action, and how things stand after it. */
export function survey(
  { fields, focus, exposedOn }: Survey,
  action: Action,
  before: Scene,
  after: Scene,
  holdsSecret: boolean,
): { sighting: Sighting; next: Survey } {
  const staysOnPage = before.place === after.place;
  const isTyping = action.type === "type" && staysOnPage;
  const filled = isTyping ? typedInto(action.text, focus, before.bitmap, after.bitmap) : [];
  const aimed = pointsOf(action);
  const points =
    aimed.length === 0 && usesPointer(action.type) && before.pointer ? [before.pointer] : aimed;
  const controls = points.map((point) => controlAt(before.bitmap, point));
  const around = focus.map((box) => hull(box, controlAt(before.bitmap, centreOf(box))));
  const targets = usesKeyboard(action.type) ? [...around, ...filled] : controls;

  // A click on a row's own text cannot be checked, since that text is not kept.
  const hitsText =
    action.type !== "scroll" && points.some((point) => fields.some((box) => holds(box, point)));
  const needsTarget = usesKeyboard(action.type) || usesPointer(action.type);
  const checked = targets.length === 0 && needsTarget ? [whole(before.bitmap)] : targets;
  const isCheckable = !hitsText && exposedOn !== before.place;
  const likeness = isCheckable ? likenessOf(before, checked, fields) : undefined;

  const stillThere = staysOnPage
    ? fields.flatMap((field) => follow(field, before.bitmap, after.bitmap) ?? [])
    : [];
  const isLoose = holdsSecret && isTyping && filled.length === 0 && !action.text.endsWith("\n");
  return {
    sighting: { likeness, control: controls[0] },
    next: {
      fields: [...stillThere.filter((old) => !filled.some((box) => touches(box, old))), ...filled],
      focus: staysOnPage ? focusAfter(action, focus, before, after) : [],
      exposedOn: isLoose ? before.place : exposedOn,
    },
  };
}

function typedInto(text: string, focus: Box[], before: Bitmap, after: Bitmap): Box[] {
  const fields = fieldsFilled(before, after, focus);
  // After Enter, what changed may be the next screen.
  return text.endsWith("\n") ? fields.filter((field) => follow(field, before, after)) : fields;
}

function centreOf({ left, top, right, bottom }: Box): Point {
  return { x: (left + right) >> 1, y: (top + bottom) >> 1 };
}

function focusAfter(action: Action, focus: Box[], before: Scene, after: Scene): Box[] {
  if (/click|^mouse/i.test(action.type)) return pointsOf(action).map(boxAt);
  if (action.type === "scroll") return [];
  const keys = action.type === "keyPress" ? action.keys.join("+") : "";
  const movesFocus = /tab|enter|return/i.test(keys) || /[\t\n]$/.test(textIn(action));
  if (!movesFocus) return focus;
  const changes = changesBetween(before.bitmap, after.bitmap);
  return changes.length <= MOST_FOCUS_BOXES ? changes : [];
}

function textIn(action: Action): string {
  return action.type === "type" ? action.text : "";
}
