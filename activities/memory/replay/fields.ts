// Where a run typed, worked out from pixels: another row has other text there.
import type { Point } from "../../../workflows/contract/action.js";
import {
  areaOf,
  colourAt,
  contrast,
  hull,
  isPlain,
  NOISE,
  overlap,
  pointsIn,
  spread,
  touches,
  whole,
  widened,
  type Bitmap,
  type Box,
} from "./bitmap.js";

/** Changes this close together are one: the words of a line, the dot of an i. */
const SAME_CHANGE = { left: 24, right: 24, top: 3, bottom: 3 };
/** Anything taller is no line of text, but a list that opened or a page that moved. */
const TALLEST_LINE = 48;
const BORDER = 4;
const CORNER = 2;
const FIELD_REACH = { left: 800, right: 800, top: 8, bottom: 8 };
/** A field is known again by its label and its frame. */
const SURROUNDINGS = { left: 200, right: 16, top: 32, bottom: 8 };
const STROKE_CONTRAST = 32;

export function changesBetween(before: Bitmap, after: Bitmap): Box[] {
  let changes: Box[] = [];
  for (let y = 0; y < after.height; y++) {
    const [start, end] = [y * after.width * 3, (y + 1) * after.width * 3];
    if (after.rgb.compare(before.rgb, start, end, start, end) === 0) continue;
    const differs = (x: number) => contrast(colourAt(before, x, y), colourAt(after, x, y)) > NOISE;
    for (let x = 0; x < after.width; x++) {
      const left = x;
      while (x < after.width && differs(x)) x++;
      if (x > left) changes = joined(changes, { left, right: x, top: y, bottom: y + 1 });
    }
  }
  return changes;
}

function joined(changes: Box[], change: Box): Box[] {
  const reach = widened(change, SAME_CHANGE);
  const near = changes.filter((other) => touches(other, reach));
  return [...changes.filter((other) => !near.includes(other)), near.reduce(hull, change)];
}

/**
 * The insides of the fields that typing filled: the new text, and the blank around it. `focus`
 * tells them from a clock that ticked meanwhile; where it does not, the widest change is taken.
 */
export function fieldsFilled(before: Bitmap, after: Bitmap, focus: Box[]): Box[] {
  const fields = changesBetween(before, after)
    .filter((change) => change.bottom - change.top <= TALLEST_LINE || wasOneArea(before, change))
    .toSorted((a, b) => b.right - b.left - (a.right - a.left))
    .map((text) => fieldAround(text, before, after));
  const focused = fields.filter((field) => focus.some((box) => touches(box, field)));
  return focused.length > 0 ? focused : fields.slice(0, 1);
}

/** No border ran through it, so it lies within one tall field. */
function wasOneArea(before: Bitmap, change: Box): boolean {
  const left = (change.left + change.right) >> 1;
  const middle = {
    left,
    right: left + 1,
    top: change.top + BORDER,
    bottom: change.bottom - BORDER,
  };
  return isPlain(before, middle, colourAt(before, left, middle.top));
}

/** A change may take in the field's frame or a mark beside it, but it ends inside the field. */
function fieldAround(change: Box, before: Bitmap, after: Bitmap): Box {
  const end = { ...change, left: Math.max(change.right - 12, 0), right: change.right - 2 };
  const [oldPaper, paper] = [paperOf(before, end), paperOf(after, end)];
  const isInk = (x: number, y: number) =>
    contrast(colourAt(before, x, y), oldPaper) > NOISE &&
    contrast(colourAt(after, x, y), paper) > NOISE;
  // A frame is ink from end to end, and a label is ink that stays. A hint under the text is neither.
  const isOpen = (line: Box) => {
    const ink = pointsIn(line, isInk);
    const lasting = ink.filter(({ x, y }) => colourAt(before, x, y) === colourAt(after, x, y));
    return ink.length < areaOf(line) && lasting.length < 3;
  };
  const top = (change.top + change.bottom) >> 1;
  const room = overlap(widened(change, FIELD_REACH), whole(after));
  const column = { ...room, left: end.left, right: end.right };
  const height = spread({ ...end, top, bottom: top + 1 }, column, isOpen);
  // Rounded corners would stop the whole height short of the field's ends.
  const core = widened(height, { top: -CORNER, bottom: -CORNER });
  const { left, right } = spread(core, { ...room, top: core.top, bottom: core.bottom }, isOpen);
  return { ...height, left, right };
}

function paperOf(bitmap: Bitmap, box: Box): number {
  const counts = new Map<number, number>();
  for (const { x, y } of pointsIn(widened(box, { right: 2 }), () => true)) {
    const colour = colourAt(bitmap, x, y);
    counts.set(colour, (counts.get(colour) ?? 0) + 1);
  }
  return [...counts].reduce((most, next) => (next[1] > most[1] ? next : most))[0];
}

/** Where a field is after the page has changed or scrolled, unless it is gone. */
export function follow(field: Box, before: Bitmap, after: Bitmap): Box | undefined {
  const around = overlap(widened(field, SURROUNDINGS), { ...whole(before), left: 1 });
  const strokes = pointsIn(
    around,
    (x, y) => contrast(colourAt(before, x, y), colourAt(before, x - 1, y)) > STROKE_CONTRAST,
  );
  const isKept = ({ x, y }: Point, down: number) =>
    [x - 1, x].every(
      (at) => contrast(colourAt(before, at, y), colourAt(after, at, y + down)) <= NOISE,
    );
  const keptAt = (down: number) => strokes.filter((stroke) => isKept(stroke, down)).length;

  let best = { down: 0, kept: keptAt(0) };
  for (let down = 1 - field.bottom; field.top + down < after.height; down++) {
    if (best.kept >= strokes.length * 0.8) break;
    const kept = keptAt(down);
    if (kept > best.kept) best = { down, kept };
  }
  if (best.kept < strokes.length * 0.4) return undefined;
  return overlap(widened(field, { top: -best.down, bottom: best.down }), whole(after));
}
