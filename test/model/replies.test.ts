import { describe, expect, test } from "vitest";
import * as moves from "../support/stand-in/index.js";
import { converse, inTurn, PERFORMED, RED } from "./harness.js";

const { click, complete, cutOff, key, native, prose, PROVIDERS, refusal, risky, tool, type } =
  moves;
const AT = { x: 320, y: 180 };

describe.each(PROVIDERS)("%s", (provider) => {
  test("every kind of move arrives as the same actions, in viewport pixels", async () => {
    const to = { x: 640, y: 360 };
    const talk = await converse(provider, () => [
      click(AT),
      moves.rightClick(AT),
      moves.doubleClick(AT),
      moves.hover(AT),
      moves.drag(AT, to),
      moves.scroll(AT, -300),
      type("héllo"),
      key("Enter"),
      moves.navigate("back"),
      moves.writeState({ b: 1, a: [2] }),
      moves.delegate("Find it", 3),
      complete("Found", { status: "failure" }),
    ]);
    const decision = await talk.step();
    expect(await talk.actionsOf(decision)).toEqual([
      { type: "click", ...AT },
      { type: "click", ...AT, button: "right" },
      { type: "doubleClick", ...AT },
      { type: "hover", ...AT },
      { type: "drag", path: [AT, to] },
      { type: "scroll", ...AT, deltaX: 0, deltaY: -300 },
      { type: "type", text: "héllo" },
      { type: "keyPress", keys: [expect.stringMatching(/^enter$/i)] },
      { type: "goto", url: "back" },
      { type: "writeState", data: { a: [2], b: 1 } },
      { type: "delegate", instruction: "Find it", maxSteps: 3 },
      { type: "terminate", status: "failure", result: "Found" },
    ]);
    expect(decision.calls.slice(-2)).toMatchObject([{ maxSteps: 3 }, { status: "failure" }]);
    expect((await talk.step()).type).toBe("calls");
  });

  test("a click on a large JPEG screen lands on what the model saw", async () => {
    const talk = await converse(provider, async (view) => click(await view.find(RED)));
    const screen = { width: 3840, height: 2160, at: { x: 3000, y: 1500 }, format: "jpeg" };
    const [action] = await talk.actionsOf(
      await talk.step({ observation: await talk.observe({ screen }) }),
    );
    expect(Math.hypot(action.x - 3000, action.y - 1500)).toBeLessThan(6);
    expect(talk.requests[0].text.includes("3840x2160 scale")).toBe(provider !== "openai");
    await talk.step();
  });

  test("each call gets its result, and those after a failure are not executed", async () => {
    const talk = await converse(
      provider,
      inTurn([click(AT), type("a"), moves.writeState({})], complete()),
    );
    await talk.step();
    const failed = { outcome: { type: "failed", reason: "No field has the focus." } };
    await talk.step({ results: [{ ...PERFORMED, hint: "Nothing changed." }, failed] });
    expect(talk.requests[1].latest).toContain("Nothing changed.");
    expect(talk.requests[1].latest).toContain("No field has the focus.");
    expect(talk.requests[1].latest).toContain("Not executed");
    expect(await talk.requests[1].find(RED)).toEqual(AT);
  });

  test("the model is told when a crash left an outcome unknown", async () => {
    const talk = await converse(provider, () => click(AT));
    await talk.step();
    await talk.step({ results: [{ outcome: { type: "unknown" } }] });
    expect(talk.requests[1].latest).toMatch(/outcome is unknown/);
  });

  test("a bad reply is never an action, and the conversation goes on after it", async () => {
    const bad = [
      [tool("task_complete", '{"status": "success", "result": "Do'), /JSON|malformed/],
      [tool("task_complete", { result: "Done" }), /status/],
      [tool("constructor"), /no tool or action "constructor"/],
      [native("teleport"), /no tool or action "teleport"/],
      [moves.writeState({ notes: "x".repeat(17_000) }), /16 KB/],
      [prose("I have finished."), /no tool call/],
      [[], /empty/],
      [[complete(), cutOff()], /cut off/],
      [Array(101).fill(click(AT)), /over 100 actions/],
    ];
    const talk = await converse(provider, inTurn(...bad.map(([reply]) => reply), complete()));
    for (const [, expected] of bad) {
      const decision = await talk.step();
      expect(decision.calls?.map((call) => call.type) ?? ["invalid"]).toEqual(["invalid"]);
      expect(decision.problem ?? decision.calls[0].problem).toMatch(expected);
    }
    expect((await talk.step()).calls).toMatchObject([{ type: "terminate" }]);
    expect(talk.requests[2].latest).toMatch(/task_complete is invalid: status/);
  });

  test("thinking and prose are kept in a blob, and are not in the decision", async () => {
    const talk = await converse(provider, () => ({ thinking: "Red is left.", text: "All done." }), {
      thinkingBudget: 4000,
    });
    const decision = await talk.step();
    expect(await talk.store.getText(decision.thinking)).toBe("Red is left.\nAll done.");
    expect(JSON.stringify(decision)).not.toMatch(/Red is left|All done/);
    expect(JSON.stringify(talk.requests[0].body)).toMatch(/(effort|thinkingLevel)":"medium"/i);
  });

  test("a refusal comes with its reason", async () => {
    const talk = await converse(provider, () => refusal("Not this."));
    // Gemini's SDK passes on only the category.
    const reason = provider === "google" ? "The reply was blocked for SAFETY." : "Not this.";
    expect(await talk.step()).toMatchObject({ type: "refusal", reason });
  });

  test("usage is split into fresh, cached and output tokens", async () => {
    const usage = {
      inputTokens: 100,
      cacheReadTokens: 5000,
      cacheWriteTokens: 0,
      outputTokens: 70,
    };
    const talk = await converse(provider, () => ({ moves: complete(), usage }));
    const { bill, occupancy } = await talk.step();
    expect(bill.usage).toEqual(usage);
    expect(occupancy.tokens).toBe(5170);
    expect(bill.costUsd === undefined).toBe(provider === "compatible");
  });
});

describe.each(["openai", "google"])("a safety confirmation from %s", (provider) => {
  const ask = async () => {
    const talk = await converse(provider, inTurn(risky(click(AT), "This pays."), complete()));
    expect((await talk.step()).calls).toMatchObject([
      { type: "click", confirmation: "This pays." },
    ]);
    return talk;
  };

  test("is acknowledged once a person has confirmed it", async () => {
    const talk = await ask();
    await talk.step({ results: [{ ...PERFORMED, confirmed: true }] });
    expect(JSON.stringify(talk.requests[1].body)).toContain("acknowledge");
  });

  test("is not acknowledged after a denial", async () => {
    const talk = await ask();
    await talk.step({ results: [{ outcome: { type: "failed", reason: "A person said no." } }] });
    expect(JSON.stringify(talk.requests[1].body)).not.toContain("acknowledge");
    expect(talk.requests[1].latest).toContain("A person said no.");
  });
});

test("Gemini's typing with Enter is two calls with one answer", async () => {
  const talk = await converse("google", () => native("type", { text: "a", press_enter: true }));
  expect((await talk.step()).calls).toMatchObject([{ type: "type" }, { type: "keyPress" }]);
  await talk.step({ results: [PERFORMED, { outcome: { type: "failed", reason: "Blocked." } }] });
  expect(talk.requests[1].latest).toContain("Action 2: Blocked.");
});

test("any other safety decision of Gemini stops the run", async () => {
  const safety_decision = { decision: "blocked", explanation: "Not allowed." };
  const talk = await converse("google", () => native("click", { x: 1, y: 1, safety_decision }));
  expect(await talk.step()).toMatchObject({ type: "refusal", reason: "Not allowed." });
});

describe("an output schema", () => {
  const schema = {
    type: "object",
    properties: { total: { $ref: "#/$defs/money" } },
    required: ["total"],
    $defs: { money: { type: "number", "x-unit": "EUR" } },
  };

  test("refuses a success that does not match it, and no failure", async () => {
    const replies = [
      complete("a"),
      complete("a", { output: { total: "9" } }),
      complete("a", { output: { total: 9 } }),
      complete("a", { status: "failure" }),
    ];
    const talk = await converse("anthropic", () => replies, { schema });
    expect((await talk.step()).calls).toMatchObject([
      { type: "invalid", problem: expect.stringContaining("output is missing") },
      { type: "invalid", problem: expect.stringContaining("output/total must be number") },
      { type: "terminate", status: "success" },
      { type: "terminate", status: "failure" },
    ]);
    expect(JSON.stringify(talk.requests[0].body.tools)).toContain("x-unit");
  });

  test("does not bind a delegate, who sees only its own instruction", async () => {
    const talk = await converse("anthropic", () => complete(), { schema });
    const delegation = await talk.store.putJson("run", {
      type: "delegate",
      instruction: "Count the rows",
    });
    expect((await talk.step({ delegation })).calls).toMatchObject([{ type: "terminate" }]);
    expect(talk.requests[0].text).toContain("Task: Count the rows");
    expect(JSON.stringify(talk.requests[0].body)).not.toMatch(/red button|x-unit/);
  });
});

describe("a compatible model", () => {
  test("may answer on a grid", async () => {
    const talk = await converse("compatible", () => native("click", { x: 500, y: 1000 }), {
      coordinates: "grid",
    });
    expect(await talk.actionsOf(await talk.step())).toEqual([{ type: "click", x: 640, y: 719 }]);
  });

  test.each([
    '<think>Hm.</think><tool_call>{"name": "type", "arguments": {"text": "42"}}</tool_call>',
    "<tool_call>\n<function=type>\n<parameter=text>\n42\n</parameter>\n</function>\n</tool_call>",
    '```json\n{"name": "type", "arguments": {"text": "42"}}\n```',
  ])("may leave its call in the text: %j", async (text) => {
    const talk = await converse("compatible", () => prose(text));
    expect(await talk.actionsOf(await talk.step())).toEqual([{ type: "type", text: "42" }]);
    await talk.step();
  });

  test.each([
    'The page says {"name": "type", "arguments": {"text": "42"}}',
    '<think><tool_call>{"name": "wait", "arguments": {"seconds": 1}}</tool_call></think>',
    '<tool_call>{"name": "type", "argum</tool_call>',
  ])("does not act on a call that it only quoted, thought of or garbled: %j", async (text) => {
    const talk = await converse("compatible", () => prose(text));
    expect((await talk.step()).type).toBe("noCall");
  });

  test("may send no ids, object arguments and no usage", async () => {
    const message = { tool_calls: [{ function: { name: "key", arguments: { key: "Tab" } } }] };
    const body = { choices: [{ message, finish_reason: "stop" }] };
    const talk = await converse("compatible", () => moves.httpError(200, { body }));
    const decision = await talk.step();
    expect(await talk.actionsOf(decision)).toEqual([{ type: "keyPress", keys: ["Tab"] }]);
    expect(decision.occupancy.tokens).toBeGreaterThan(decision.occupancy.tokensPerScreenshot);
    await talk.step();
  });
});
