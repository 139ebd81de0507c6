import { expect, test } from "vitest";
import { createProgram } from "../../client/cli/program.js";
import * as library from "../../client/index.js";
import * as worker from "../../worker/index.js";
import * as workflows from "../../workflows/index.js";
import { declarationsOf } from "./declarations.js";

// A line may be added to this snapshot. Taking one away breaks a program that was written against it.
test("the public interface is the one in the snapshot", async () => {
  const lines = [
    ...Object.entries({ "": library, "/worker": worker, "/workflows": workflows }).flatMap(
      ([path, module]) => Object.keys(module).map((name) => `export lumen-durable${path} ${name}`),
    ),
    ...declarationsOf(),
    ...createProgram(() => {}).commands.flatMap((command) => [
      `command ${command.name()} ${command.usage()}`,
      ...command.options.map(({ flags }) => `flag ${command.name()} ${flags}`),
    ]),
  ];
  await expect(`${lines.toSorted().join("\n")}\n`).toMatchFileSnapshot("../fixtures/api.txt");
});
