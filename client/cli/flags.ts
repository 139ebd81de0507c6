import { Option, type Command } from "commander";
import type { z } from "zod";
import { flagsOf, layered, withValueAt, type Flag, type Tree } from "../options/flags.js";

/** Gives a command the flags that a schema declares, and returns what reads their values as options. */
export function addFlags(command: Command, schema: z.ZodObject): () => Tree {
  const declared = flagsOf(schema).flatMap((flag) =>
    flag.flag ? [{ flag, option: optionOf(flag.flag, flag) }] : [],
  );
  for (const { option } of declared) command.addOption(option);
  return () =>
    layered(
      ...declared.map(({ flag, option }) => {
        const value: unknown = command.getOptionValue(option.attributeName());
        return value === undefined
          ? {}
          : withValueAt({}, flag.path, value === true ? (flag.preset ?? true) : value);
      }),
    );
}

function optionOf(usage: string, { help, group, repeats }: Flag): Option {
  const option = new Option(usage, repeats ? `${help} (repeatable)` : help);
  if (group) option.helpGroup(`${group}:`);
  return repeats
    ? option.argParser((value, earlier: string[] = []) => [...earlier, value])
    : option;
}

export function addVerbose(command: Command): Command {
  return command.option(
    "-v, --verbose",
    "log to stderr; twice for every detail",
    (_, count: number = 0) => count + 1,
  );
}
