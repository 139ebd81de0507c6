import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import type { Functions, Gate, PreActionHook } from "../../activities/checks.js";
import { messageOf } from "../../activities/errors.js";
import { callable } from "../../worker/options/values.js";
import { invalidOptions } from "../../workflows/contract/error.js";
import type { Verifier } from "../../workflows/contract/task.js";
import { CustomGate, gateOf, ModelVerifier, UrlMatchesGate } from "../verifiers.js";
import { checkShape, readUserFile } from "./documents.js";
import type { Options } from "./schema.js";

// A function given as an option has no name of its own, so a task knows it by its place.
const HOOK_NAME = "preActionHook";
const gateName = (index: number): string => `CustomGate ${index + 1}`;

function customGates({ verifier = [] }: Options): CustomGate[] {
  return verifier.filter((candidate) => candidate instanceof CustomGate);
}

export function functionsOf(options: Options, configured: Functions = {}): Functions {
  const { preActionHook: hook } = options;
  const gates = customGates(options).map((gate, index) => [gateName(index), gateOf(gate)]);
  return {
    hooks: { ...configured.hooks, ...(typeof hook === "function" && { [HOOK_NAME]: hook }) },
    verifiers: { ...configured.verifiers, ...Object.fromEntries(gates) },
  };
}

export function hookNameOf({ preActionHook: hook }: Options): string | undefined {
  return typeof hook === "function" ? HOOK_NAME : hook;
}

/** Those that cost nothing come first. Undefined if the options name none. */
export function verifiersOf(options: Options): Verifier[] | undefined {
  const { expectUrl, verify, verifyModel: model, verifier } = options;
  const all = [
    ...(expectUrl ? [new UrlMatchesGate(expectUrl)] : []),
    ...(verifier ?? []),
    ...(verify || model ? [new ModelVerifier({ model })] : []),
  ];
  if (all.length === 0 && !verifier) return undefined;
  return all.map((given): Verifier => {
    if (typeof given === "string") return { type: "custom", name: given };
    if (given instanceof ModelVerifier) return { type: "model", model: given.model };
    if (given instanceof CustomGate)
      return { type: "custom", name: gateName(customGates(options).indexOf(given)) };
    const { flags } = new RegExp(given.pattern);
    return { type: "url", pattern: sourceOf(given.pattern), flags: flags.replace(/[gy]/g, "") };
  });
}

export function sourceOf(pattern: string | RegExp): string {
  return typeof pattern === "string" ? pattern : pattern.source;
}

const isGate = (value: unknown): boolean =>
  typeof value === "function" || (value instanceof Object && "check" in value);

const Config = z.object({
  hooks: z.record(z.string(), callable<PreActionHook>()).default({}),
  verifiers: z
    .record(z.string(), z.custom<Gate | CustomGate>(isGate, "must be a function or a CustomGate"))
    .default({}),
});

/** A module that exports `hooks` and `verifiers`, by name or in its default export. */
export async function loadConfig(path: string | undefined): Promise<Functions> {
  if (!path) return {};
  // Node's own words for a missing module name the file of ours that imports it.
  await readUserFile(path);
  const exported = await import(pathToFileURL(resolve(path)).href).catch((error: unknown) => {
    throw invalidOptions(
      `Cannot load ${path} (${messageOf(error).split("\n")[0]}): give --config a JavaScript module.`,
    );
  });
  const { hooks, verifiers } = checkShape(Config, { ...exported.default, ...exported }, path);
  const gates = Object.entries(verifiers).map(([name, gate]) => [name, gateOf(gate)]);
  return { hooks, verifiers: Object.fromEntries(gates) };
}
