import { expect, test } from "vitest";
import { advance, allows, pendingOf, START } from "../../activities/memory/replay/course.js";

const click = (y) => ({ type: "click", x: 100, y });
const type = (text) => ({ type: "type", text });
const ENTER = { type: "keyPress", keys: ["Enter"] };
const [NAME, CITY, SAVE, ELSEWHERE] = [click(100), click(200), click(300), click(600)];

function beat(action, harmless, own) {
  const control = action.y && { left: 50, right: 150, top: action.y - 10, bottom: action.y + 10 };
  return { type: action.type, action, harmless, control, own, likeness: {} };
}

const FORM = [
  ...[NAME, type("Ann"), CITY, type("Oslo")].map((one) => beat(one, true)),
  beat(SAVE, false),
];
const FILLED = [NAME, type("Ann"), CITY, type("Oslo")].map((action) => ({
  action,
  replayed: true,
}));

/** What may be replayed after these moves, on a screen that passes every check. */
function nextAfter(moves, beats = FORM) {
  const course = moves
    .map((move) => (move.action ? move : { action: move }))
    .map((move) => ({ expected: ({ action }) => action, wasReadyFor: () => true, ...move }))
    .reduce((before, move) => advance(before, beats, move), START);
  const [index, next] = pendingOf(course, beats)[0] ?? [];
  return next && allows(course, index, next) ? next.action : undefined;
}

test("rejoins once the model has filled a field that moved", () => {
  expect(nextAfter([ELSEWHERE, type("Ann")])).toBe(CITY);
  expect(nextAfter([ELSEWHERE, type("Ann"), ...FILLED.slice(2)])).toBe(SAVE);
});

test("rejoins after a click a little beside the recorded one, or a wait", () => {
  expect(nextAfter([{ ...NAME, x: 120 }])).toEqual(type("Ann"));
  expect(nextAfter([...FILLED, { type: "wait", ms: 100 }])).toBe(SAVE);
});

test("skips no field when the model takes them in another order", () => {
  expect(nextAfter([ELSEWHERE, type("Oslo")])).toBe(NAME);
  expect(nextAfter([ELSEWHERE, type("Oslo"), ...FILLED.slice(0, 2)])).toBe(SAVE);
});

test("types only where a matched action left the focus", () => {
  expect(nextAfter([NAME, ELSEWHERE])).toBeUndefined();
  expect(nextAfter([{ action: NAME, wasReadyFor: () => false }])).toBe(NAME);
});

test.each([
  ["a click", ELSEWHERE],
  ["Enter", ENTER],
  ["a typed Enter", type("x\n")],
  ["a delegate", { type: "delegate", instruction: "Save" }],
])("replays no submit after %s that may have been one", (_, stray) => {
  expect(nextAfter([...FILLED, stray])).toBeUndefined();
  expect(nextAfter([...FILLED.slice(0, 2), stray, ...FILLED.slice(2)])).toBeUndefined();
});

test("does not go back to a field once the model has submitted without it", () => {
  expect(nextAfter([...FILLED.slice(0, 2), SAVE])).toBeUndefined();
});

test("passes over a submit only if the model did something in its place", () => {
  const pages = [beat(SAVE, false), ...FORM.slice(0, 2)];
  expect(nextAfter([ELSEWHERE, NAME], pages)).toEqual(type("Ann"));
  expect(nextAfter([NAME], pages)).toBe(SAVE);
});

test("leaves a declared choice to the model until it has made one", () => {
  const choice = [beat(CITY, false, "declared"), beat(SAVE, false)];
  expect(nextAfter([], choice)).toBeUndefined();
  expect(nextAfter([ELSEWHERE], choice)).toBeUndefined();
  expect(nextAfter([{ action: ELSEWHERE, declared: true }], choice)).toBe(SAVE);
});
