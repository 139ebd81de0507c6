import { expect, test } from "vitest";
import { Agent } from "../../client/index.js";
import { collect, ofType } from "../support/history.js";
import { startScene } from "../support/lumen.js";
import { BLUE, clickOn, counted, counter } from "../support/pages.js";
import { complete, delegate, type } from "../support/stand-in/index.js";

const isDelegate = (view) => view.text.includes("Task: Count");

test("a delegate has a fresh transcript, the same browser and the parent's hook, and reports back", async () => {
  const brain = async (view) => {
    if (isDelegate(view))
      return [await clickOn(BLUE)(view), type("forbidden"), complete("Counted to two")].slice(
        view.turn,
      )[0];
    return [await clickOn(BLUE)(view), delegate("Count once more"), complete()][view.turn];
  };
  const { site, model, id, options } = await startScene({ routes: counter, brain });
  const preActionHook = (action) =>
    action.type === "type" ? { decision: "deny", reason: "No typing" } : { decision: "allow" };

  const run = await Agent.start({ ...options, preActionHook });
  const result = await run.result();

  expect(counted(site)).toEqual([1, 2]);
  expect(model.requests[2].turn).toBe(0);
  expect(model.requests[2].text).not.toContain("Do the job");
  expect(model.requests[4].latest).toContain("No typing");
  expect(model.requests[5].latest).toContain("Counted to two");
  expect(result.steps).toBe(6);
  expect(result.tokenUsage.outputTokens).toBe(
    model.requests.reduce((sum, { usage }) => sum + usage.outputTokens, 0),
  );

  const events = await collect(run.events());
  const child = `${id}/d-2-0`;
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(ofType(events, "delegated")).toMatchObject([
    { childId: child, instruction: "Count once more" },
  ]);
  expect(ofType(events, "step_start").map(({ runId }) => runId)).toEqual([
    id,
    id,
    child,
    child,
    child,
    id,
  ]);
  expect(ofType(events, "action_blocked")).toMatchObject([
    { runId: child, action: { type: "type" } },
  ]);
});

test("delegates go two deep, and cannot outspend their parent's steps", async () => {
  const { model, options } = await startScene({ brain: () => delegate("Count on", 100) });

  expect(await Agent.run({ ...options, maxSteps: 5 })).toMatchObject({
    status: "maxSteps",
    steps: 5,
  });

  expect(model.requests.map(({ turn }) => turn)).toEqual([0, 0, 0, 1, 2]);
  expect(model.requests[3].latest).toContain("only 2 deep");
});
