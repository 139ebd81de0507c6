import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startNode } from "../support/command.js";
import { figure } from "./report.js";
import { coveredBy } from "./statistics.js";

test("every section still finds what it imports from the product", async () => {
  const folder = join(import.meta.dirname, "sections");
  const imports = (await readdir(folder)).map((name) => `import "./${name}";`).join("");

  const args = ["--import", "tsx", "--input-type=module", "--eval", imports];
  const { code, stderr } = await startNode(args, { cwd: folder }).done;

  expect(code, stderr).toBe(0);
});

test("activities that overlap count once", () => {
  const spans = [
    { from: 20, to: 25 },
    { from: 0, to: 10 },
    { from: 2, to: 4 },
    { from: 8, to: 12 },
  ];

  expect(coveredBy(spans)).toBe(17);
});

test("a figure on its limit meets every goal but a strict one", () => {
  const goals = [{ atMost: 80 }, { atLeast: 80 }, { below: 80 }];

  expect(goals.map((goal) => figure("step", 80, "ms", goal).met)).toEqual([true, true, false]);
});
