import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { addHint, readHints } from "../../activities/memory/hints.js";
import { bestHint } from "../../activities/memory/recall.js";
import { converse, inTurn } from "../model/harness.js";
import { attempt, scratch } from "../support/activities.js";
import { click, complete, key, navigate, type } from "../support/stand-in/index.js";

const newPath = async () => join(await scratch(), "hints.json");
const learn = ({ activities, run, transcript }) =>
  activities.learnHint({ run, transcript }, attempt());

test("a successful run leaves a recipe with no values, which a like task is shown first", async () => {
  const workflowMemory = await newPath();
  const task = {
    workflowMemory,
    instruction: "Enter the invoice of Acme for 120 euros with sesame-word",
    secrets: [{ name: "PIN", domain: "shop.test" }],
  };
  const brain = inTurn(
    click({ x: 9, y: 9 }),
    [click({ x: 40, y: 50 }), type("Acme {{PIN}}"), key("Enter")],
    navigate("shop.test/firms/acme?sum=120"),
    complete(),
  );
  const first = await converse("anthropic", brain, task, { PIN: "sesame-word" });
  await first.step();
  await first.step({ results: [{ outcome: { type: "failed", reason: "Missed." } }] });
  await first.step({
    observation: await first.observe({ url: "http://shop.test/invoices/120?firm=Acme" }),
  });
  await first.step();
  await learn(first);
  await learn(first);
  expect(await readFile(workflowMemory, "utf8")).not.toMatch(/acme|120|sesame/i);
  expect(await readHints(workflowMemory)).toMatchObject([
    {
      host: "shop.test",
      steps: [
        "On shop.test/: click near (40, 50), type the value, press Enter",
        "On shop.test/invoices/*: open shop.test/firms/*",
      ],
    },
  ]);

  const instruction = "Enter the invoice of Globex for 75 euros";
  const second = await converse("anthropic", () => complete(), { instruction, workflowMemory });
  await second.step();
  await second.step();
  expect(second.requests[0].latest).toContain("1. On shop.test/: click near (40, 50)");
  expect(second.requests[1].latest).not.toContain("click near");
});

test("the best hint is for the host, and shares the most of the task's words", () => {
  const hints = [
    { task: "export report", steps: ["general"] },
    { task: "export monthly report", host: "books.test", steps: ["monthly"] },
    { task: "delete monthly invoices", steps: ["other"] },
  ];
  const best = (task, host) => bestHint(hints, task, host)?.steps[0];
  expect(best("Export the monthly report", "app.books.test")).toBe("monthly");
  expect(best("Export the monthly report", "shop.test")).toBe("general");
  expect(best("Book a monthly ticket", "books.test")).toBeUndefined();
});

test.each([
  ["a URL for its host", { host: "https://Books.test/reports" }, "books.test"],
  ["spaces around its host", { host: " books.test " }, "books.test"],
  ["accents in its host", { host: "bücher.test" }, "xn--bcher-kva.test"],
  ["an IPv6 host", { host: "[::1]" }, "[::1]"],
  ["accents as separate characters", { task: "résumé".normalize("NFD") }, "books.test"],
])("a hint with %s is found", (_, written, host) => {
  const hint = { task: "résumé", steps: ["a"], ...written };
  expect(bestHint([hint], "Send the résumé", host)).toBe(hint);
});

test.each(["utf-8", "utf-16", "windows-1252"])(
  "a person's hint in %s keeps its accents when Lumen adds one",
  async (encoding) => {
    const path = await newPath();
    const own = { task: "café", steps: ["Open “Reports”"] };
    const text = JSON.stringify({ version: 1, hints: [own] });
    await writeFile(path, iconv.encode(text, encoding, { addBOM: true }));
    await addHint(path, { task: "other", steps: ["a"], learned: true }, attempt().signal);
    expect((await readHints(path))[0]).toEqual(own);
  },
);

test("writers at once lose nothing, a person's own hints included", async () => {
  const path = await newPath();
  const own = { task: "task 0", steps: ["Mine"] };
  await writeFile(path, JSON.stringify({ version: 1, hints: [own] }));
  const hints = Array.from({ length: 12 }, (_, index) => ({
    task: `task ${index}`,
    steps: ["a"],
    learned: true,
  }));
  await Promise.all(hints.map((hint) => addHint(path, hint, attempt().signal)));
  expect(await readHints(path)).toEqual(expect.arrayContaining([own, ...hints]));
});

test("a missing file has no hints", async () => {
  expect(await readHints(await newPath())).toEqual([]);
});

test.each([
  ['{\n"version": 1,\n"hints": [oops]}', /line 3, column 11/],
  ['{"version": 1, "hints": [{"task": "a", "steps": [1]}]}', /hints\[0\]\.steps\[0\]/],
  ['\n\n{"version": 1,\r\n"hints": [],}', /line 4, column 13/],
  ['{"version": 1, "hints": [{"task": " ", "steps": ["a"]}]}', /hints\[0\]\.task: it has no word/],
  ['{"version": "one", "hints": []}', /version/],
])("the malformed file %j is refused with the place of the fault", async (text, place) => {
  const path = await newPath();
  await writeFile(path, text);
  await expect(readHints(path)).rejects.toMatchObject({
    code: "INVALID_OPTIONS",
    message: expect.stringMatching(place),
  });
});

test("a file of a newer format is refused as such, and is not overwritten", async () => {
  const path = await newPath();
  const text = '{"version": 2, "recipes": {}}';
  await writeFile(path, text);
  const refusal = {
    code: "NEWER_FORMAT",
    message: expect.stringContaining("upgrade lumen-durable"),
  };

  await expect(readHints(path)).rejects.toMatchObject(refusal);
  await expect(addHint(path, { task: "a", steps: ["b"] }, attempt().signal)).rejects.toMatchObject(
    refusal,
  );
  expect(await readFile(path, "utf8")).toBe(text);
});

test("a file that is spoiled during a run fails nothing, and is not overwritten", async () => {
  const workflowMemory = await newPath();
  await writeFile(workflowMemory, "{oops");
  const talk = await converse("anthropic", inTurn(key("Enter"), complete()), { workflowMemory });
  await talk.step();
  await talk.step();
  await learn(talk);
  expect(await readFile(workflowMemory, "utf8")).toBe("{oops");
});
