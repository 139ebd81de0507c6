import { z } from "zod";
import { BrowserTask } from "../../workflows/contract/browser-task.js";
import { invalidOptions } from "../../workflows/contract/error.js";
import { Id } from "../../workflows/contract/id.js";
import { Task } from "../../workflows/contract/task.js";
import { messageOf } from "../errors.js";
import type { Store } from "../store/store.js";
import { checkLogin, checkTask } from "./checks.js";
import { startUrlOf } from "./start-url.js";

const Request = z.object({ id: Id, task: BrowserTask });

/** The task that a user's own workflow asks for, checked as the client checks any other. */
export async function requestedTask(request: unknown, store: Store): Promise<Task> {
  const { data, error } = Request.safeParse(request);
  if (error) throw invalidOptions(z.prettifyError(error));
  const task = taskOf(data.task);
  checkTask(task);
  await Promise.all([checkLogin(task, store), checkSchema(task)]);
  return task;
}

function taskOf(given: z.output<typeof BrowserTask>): Task {
  const { startUrl, expectUrl, verifier = [], verify } = given;
  return Task.parse({
    ...given,
    startUrl: startUrl && startUrlOf(startUrl),
    maxCostUsd: given.maxCost,
    timeoutMs: given.timeout,
    hook: given.preActionHook,
    verifiers: [
      ...(expectUrl ? [{ type: "url", pattern: expectUrl }] : []),
      ...verifier.map((name) => ({ type: "custom", name })),
      ...(verify ? [{ type: "model" }] : []),
    ],
  });
}

async function checkSchema({ schema }: Task): Promise<void> {
  if (!schema) return;
  const { compileSchema } = await import("../model/output-schema.js");
  try {
    await compileSchema(schema);
  } catch (error) {
    throw invalidOptions(`The schema is not a usable JSON Schema (${messageOf(error)}): mend it.`);
  }
}
