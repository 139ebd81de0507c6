import { Task, type RunRef } from "../workflows/contract/task.js";
import type { RunContext, Variables } from "./dependencies.js";
import { needsPerson } from "./failures.js";
import { credentialsIn, redactor } from "./redaction.js";
import { scopeOf, type Store } from "./store/store.js";

/** `adapt` lets a shared worker put its own endpoints and folders in place of the task's. */
export async function loadRun(
  ref: RunRef,
  store: Store,
  variables: Variables,
  adapt: (task: Task) => Task = (task) => task,
  ownSecrets: Variables = {},
): Promise<RunContext> {
  const settings = adapt(await store.getJson(ref.task, Task));
  const secrets = new Map(
    settings.secrets.map(({ name }) => [name, ownSecrets[name] ?? secret(name, variables)]),
  );
  return {
    ...ref,
    settings,
    scope: scopeOf(ref.task),
    secrets,
    redact: redactor([...secrets, ...credentialsIn(variables)]),
  };
}

function secret(name: string, variables: Variables): string {
  const value = variables[name];
  if (!value) throw needsPerson(`The secret ${name} has no value: set the variable ${name}.`);
  return value;
}
