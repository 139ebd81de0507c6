import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { z } from "zod";
import { Agent, CustomGate, ModelVerifier, UrlMatchesGate } from "../../client/index.js";
import { collect, ofType } from "../support/history.js";
import { startScene } from "../support/lumen.js";
import { BLUE, clickOn, GREEN, link, patch, playing } from "../support/pages.js";
import { complete, prose, verdict, wait } from "../support/stand-in/index.js";

const routes = { "/": link(BLUE, "/done"), "/done": patch(GREEN) };

test.each([
  ["a model", new ModelVerifier(), "Nothing is green"],
  ["a URL gate", new UrlMatchesGate(/\/DONE$/i), "does not match"],
  [
    "a custom gate",
    new CustomGate(({ url }) => url.endsWith("/done"), "Go on to the end"),
    "Go on to the end",
  ],
])(
  "%s rejects an early claim with its reason, and accepts a true one",
  async (_, verifier, reason) => {
    const steps = playing(complete("Too early"), async (view) => [
      await clickOn(BLUE)(view),
      complete("There"),
    ]);
    const brain = async (view) =>
      view.purpose === "verdict"
        ? verdict(Boolean(await view.find(GREEN)), "Nothing is green")
        : steps(view);
    const { model, options } = await startScene({ routes, brain });

    const run = await Agent.start({ ...options, verifier });

    expect(await run.result()).toMatchObject({ status: "success", result: "There", steps: 2 });
    expect(ofType(await collect(run.events()), "termination_rejected")).toMatchObject([
      { reason: expect.stringContaining(reason) },
    ]);
    expect(model.requests.findLast(({ purpose }) => purpose === "step").latest).toContain(reason);
  },
);

test.each([
  ["answers nonsense", new ModelVerifier()],
  ["throws", new CustomGate(() => Promise.reject(new Error("Broken")))],
  ["returns nothing", new CustomGate(() => undefined)],
])("a verifier that %s is never a pass", async (_, verifier) => {
  const { options } = await startScene({
    brain: (view) => (view.purpose === "verdict" ? prose("Sure, why not") : complete()),
  });
  expect((await Agent.run({ ...options, verifier, maxSteps: 2 })).status).toBe("maxSteps");
});

test("output that fails the schema goes back with the errors", async () => {
  const brain = playing(
    complete("Found", { output: { price: "cheap" } }),
    complete("Found", { output: { price: 49 } }),
  );
  const { model, options } = await startScene({ brain });

  const result = await Agent.run({
    ...options,
    schema: z.object({ price: z.number(), currency: z.string().default("USD") }),
  });

  expect(model.requests[1].latest).toContain("output/price must be number");
  expect(result.output).toEqual({ price: 49, currency: "USD" });
});

test("a result names each download, and where it is on this machine", async () => {
  const bill = (_, response) =>
    void response
      .writeHead(200, { "content-disposition": "attachment; filename=bill.txt" })
      .end("49");
  const brain = (view) => {
    if (view.turn === 0) return clickOn(BLUE)(view);
    return /downloaded/i.test(view.text) ? complete() : wait(0.1);
  };
  const { options } = await startScene({
    routes: { "/": link(BLUE, "/bill"), "/bill": bill },
    brain,
  });

  const { downloads } = await Agent.run(options);

  expect(downloads).toEqual([{ name: "bill.txt", path: expect.any(String) }]);
  expect(await readFile(downloads[0].path, "utf8")).toBe("49");
});
