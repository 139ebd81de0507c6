// What a brain answers with. Points are pixels of the screenshot that it was sent.

function pointed(kind, point, more = {}) {
  if (!point) throw new Error(`The brain has nothing to ${kind}: the point is ${point}.`);
  return { kind, x: point.x, y: point.y, ...more };
}

export const click = (point) => pointed("click", point);
export const rightClick = (point) => pointed("rightClick", point);
export const doubleClick = (point) => pointed("doubleClick", point);
export const hover = (point) => pointed("hover", point);
export const drag = (from, to) => pointed("drag", from, { to });
/** `pixels` is positive for down, and a multiple of 100. */
export const scroll = (point = { x: 100, y: 100 }, pixels = 300) =>
  pointed("scroll", point, { pixels });
export const type = (text) => ({ kind: "type", text });
export const key = (chord) => ({ kind: "key", chord });
/** OpenAI's wait has no duration. */
export const wait = (seconds = 0.05) => ({ kind: "wait", seconds });
export const screenshot = () => ({ kind: "screenshot" });

/** A function tool. A string `input` is sent as it is, JSON or not. */
export const tool = (name, input = {}) => ({ kind: "tool", name, input });
/** An action of the provider's computer tool, in that provider's own words. */
export const native = (name, input = {}) => ({ kind: "native", name, input });
export const navigate = (url) => tool("navigate", { url });
export const writeState = (data) => tool("write_state", { data });
export const delegate = (instruction, maxSteps) =>
  tool("delegate", { instruction, max_steps: maxSteps });
export const complete = (result = "Done", { status = "success", output } = {}) =>
  tool("task_complete", { result, status, output });
/** A move that the provider wants a person to confirm. OpenAI and Gemini have these. */
export const risky = (move, explanation) => ({ ...move, explanation });

export const prose = (text) => ({ kind: "prose", text });
export const verdict = (agrees, reason = "") => prose(JSON.stringify({ reason, agrees }));
export const refusal = (reason = "This goes against the usage policy.") => ({
  kind: "refusal",
  reason,
});
/** Beside other moves: the reply reaches the output limit. */
export const cutOff = () => ({ kind: "cutOff" });
/** Beside other moves: the response ends before the reply does. */
export const hangUp = () => ({ kind: "hangUp" });
/** Beside other moves: the response starts, and then nothing more comes. */
export const stall = () => ({ kind: "stall" });

/** Options: `message`, `code`, `retryAfter` in seconds, `headers`, and `body` to replace it whole. */
export const httpError = (status, options = {}) => ({
  kind: "httpError",
  status,
  message: "Something went wrong.",
  ...options,
});
export const overflow = () => ({ kind: "overflow" });
export const quotaSpent = () => ({ kind: "quotaSpent" });
/** An overload that comes under status 200. */
export const errorInBody = () => ({ kind: "errorInBody" });
