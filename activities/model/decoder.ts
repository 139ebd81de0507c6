import { z } from "zod";
import { Action } from "../../workflows/contract/action.js";
import type { Task } from "../../workflows/contract/task.js";
import { compileSchema } from "./output-schema.js";
import type { ToolCall } from "./provider.js";
import { BadCall, lookUp, type ToViewport, type Vocabulary } from "./vocabulary.js";

const LARGEST_STATE_BYTES = 16 * 1024;

export interface Language {
  builtIn: Vocabulary;
  tools: Vocabulary;
  toViewport: ToViewport;
  schema?: Task["schema"];
}

/** A call is understood whole or not at all: no part of a bad batch is carried out. */
export type Decoded = { actions: Action[] } | { problem: string };

export async function decode(call: ToolCall, language: Language): Promise<Decoded> {
  try {
    const verb = lookUp(call.builtIn ? language.builtIn : language.tools, call.name);
    if (typeof call.input === "string") throw new BadCall("its arguments are not a JSON object");
    const actions = verb
      .decode(call.input, language.toViewport)
      .map((action) => Action.parse(action));
    for (const action of actions) await check(action, language.schema);
    return { actions };
  } catch (error) {
    if (!(error instanceof BadCall || error instanceof z.ZodError)) throw error;
    const reason =
      error instanceof z.ZodError ? error.issues.map(describe).join("; ") : error.message;
    return { problem: `The call to ${call.name} is invalid: ${reason}.` };
  }
}

async function check(action: Action, schema: Task["schema"]): Promise<void> {
  if (action.type === "writeState") {
    const bytes = Buffer.byteLength(JSON.stringify(action.data));
    if (bytes <= LARGEST_STATE_BYTES) return;
    throw new BadCall(`the data has ${bytes} bytes, over the limit of 16 KB; write less`);
  }
  if (action.type === "terminate" && action.status === "success" && schema) {
    const errors = (await compileSchema(schema))(action.output);
    if (errors) throw new BadCall(errors);
  }
}

function describe({ path, message }: z.core.$ZodIssue): string {
  return path.length > 0 ? `${path.join(".")}: ${message}` : message;
}
