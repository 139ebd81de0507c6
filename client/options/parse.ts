import type { z } from "zod";
import { invalidOptions } from "../../workflows/contract/error.js";
import { flagsOf, longName } from "./flags.js";
import { Options } from "./schema.js";

/** An option by the names that a user may know it by: `maxSteps (--max-steps)`. */
export function nameOf(path: readonly PropertyKey[], schema: z.ZodObject = Options): string {
  const key = path.filter((part) => typeof part === "string").join(".");
  const declared = flagsOf(schema).find((flag) => flag.path.join(".") === key);
  const flag = declared && longName(declared);
  if (!flag) return key;
  return flag === `--${key}` ? flag : `${flag} (${key})`;
}

export function parseOptions<Schema extends z.ZodObject>(
  schema: Schema,
  given: unknown,
): z.output<Schema> {
  const { data, error } = schema.safeParse(given, { error: plainly });
  const [issue] = error?.issues ?? [];
  if (!issue) return data as z.output<Schema>;
  if (issue.code === "unrecognized_keys") {
    const name = [...issue.path, issue.keys[0]].join(".");
    throw invalidOptions(`There is no option "${name}": \`lumen run --help\` lists them.`);
  }
  throw invalidOptions(`${nameOf(issue.path, schema) || "The options"} ${issue.message}.`);
}

const KINDS: Record<string, string> = {
  int: "a whole number",
  number: "a number",
  string: "text",
  boolean: "true or false",
  array: "a list",
  object: "an object",
};

/** Words an issue as the rest of a sentence that starts with the option's name. */
export function plainly(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      if (issue.expected === "string" && typeof issue.input === "number")
        return "must be text: put it in quotes";
      return `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case "too_small":
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `must be at most ${issue.maximum}`;
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}`;
    case "unrecognized_keys":
      return `has the unknown key "${issue.keys[0]}"`;
    default:
      return "is not valid";
  }
}
