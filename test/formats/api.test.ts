import { expect, test } from "vitest";
import { z } from "zod";
import { createProgram } from "../../client/cli/program.js";
import * as library from "../../client/index.js";
import { Options } from "../../client/options/schema.js";
import * as worker from "../../worker/index.js";
import { ActionType } from "../../workflows/contract/action.js";
import { Happening } from "../../workflows/contract/event.js";
import { Conclusion } from "../../workflows/contract/result.js";
import { Status } from "../../workflows/contract/run.js";
import * as workflows from "../../workflows/index.js";
import { declarationsOf } from "./declarations.js";

function keysOf({ shape }, prefix = "") {
  return Object.entries(shape).flatMap(([key, schema]) => {
    const inner = schema instanceof z.ZodOptional ? schema.unwrap() : schema;
    return inner instanceof z.ZodObject ? keysOf(inner, `${prefix}${key}.`) : [prefix + key];
  });
}

// A line may be added to this snapshot. Taking one away breaks a program that was written against it.
test("the public interface is the one in the snapshot", async () => {
  const lines = [
    ...Object.entries({ "": library, "/worker": worker, "/workflows": workflows }).flatMap(
      ([path, module]) => Object.keys(module).map((name) => `export lumen-durable${path} ${name}`),
    ),
    ...declarationsOf(),
    ...keysOf(Options).map((key) => `option ${key}`),
    ...keysOf(Conclusion).map((key) => `result ${key}`),
    ...Status.options.map((status) => `status ${status}`),
    ...ActionType.options.map((type) => `action ${type}`),
    ...Happening.options.map(({ shape }) => `event ${shape.type.value}`),
    ...createProgram(() => {}).commands.flatMap((command) => [
      `command ${command.name()} ${command.usage()}`,
      ...command.options.map(({ flags }) => `flag ${command.name()} ${flags}`),
    ]),
  ];
  await expect(`${lines.toSorted().join("\n")}\n`).toMatchFileSnapshot("../fixtures/api.txt");
});
