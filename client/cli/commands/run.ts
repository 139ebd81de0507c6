import { withServices } from "../../../worker/services.js";
import { readSettings } from "../../../worker/settings.js";
import { invalidOptions } from "../../../workflows/contract/error.js";
import { rootOf } from "../../../workflows/contract/queues.js";
import { withRow } from "../../batch/address.js";
import { BatchResumeFlags, BatchResumeOptions } from "../../options/batch.js";
import { flagsOf, layered, longName, valueAt, type Tree } from "../../options/flags.js";
import { loadConfig } from "../../options/functions.js";
import { parseOptions } from "../../options/parse.js";
import { Options } from "../../options/schema.js";
import { readTaskFile } from "../../options/task-file.js";
import { checkServed } from "../../runs/delay.js";
import { launchRun, type Engagement } from "../../runs/launch.js";
import { runOf, withId } from "../../runs/locate.js";
import { resumeRun } from "../../runs/resume.js";
import { conductRun } from "../conduct.js";
import { EXIT, interruption } from "../exit.js";
import type { Invocation } from "../program.js";
import { print, printJson, say } from "../terminal.js";

export async function run({ args: [instruction], flags, options }: Invocation): Promise<number> {
  const interrupted = interruption();
  const fromFile: Tree = flags.file ? await readTaskFile(flags.file, Options) : {};
  const parsed = parseOptions(Options, layered(fromFile, options, { instruction }));
  checkDetachable(flags, parsed);
  const engagement = await launchRun(parsed, await loadConfig(flags.config));
  return flags.detach
    ? detach(engagement, flags)
    : conductRun(engagement, { ...flags, interrupted });
}

export async function resume({ args: [id = ""], flags, options }: Invocation): Promise<number> {
  const interrupted = interruption();
  const conducting = { ...flags, interrupted };
  const parsed = parseOptions(
    BatchResumeOptions,
    layered(options, { instruction: flags.instruction }),
  );
  const configured = await loadConfig(flags.config);
  // A row goes on with its batch.
  if (
    await withId(await readSettings(), rootOf(id) || id, async (_, { kind }) => kind === "batch")
  ) {
    const [{ resumeBatch }, { conductBatch }] = await Promise.all([
      import("../../batch/resume.js"),
      import("./batch/conduct.js"),
    ]);
    return conductBatch(await resumeBatch(id, parsed, configured), conducting);
  }
  const stray = flagsOf(BatchResumeFlags).find(({ path }) => valueAt(parsed, path) !== undefined);
  if (stray)
    throw invalidOptions(`${longName(stray)} is for a batch, and "${id}" is none: leave it out.`);
  return conductRun(await resumeRun(id, parsed, configured), conducting);
}

export async function watch({ args: [id = ""], flags }: Invocation): Promise<number> {
  const interrupted = interruption();
  const settings = await readSettings();
  const target = { ...(await withRow(settings, id, runOf)), isNew: false };
  const conductIt =
    target.kind === "batch" ? (await import("./batch/conduct.js")).conductBatch : conductRun;
  return conductIt(
    { settings, functions: {}, target },
    { ...flags, interrupted, onlyWatches: true },
  );
}

export function checkDetachable({ detach }: Invocation["flags"], { taskQueue }: Options): void {
  if (!detach || taskQueue) return;
  throw invalidOptions(
    "--detach would leave nobody to do the work: add --task-queue, and run `lumen worker`.",
  );
}

export async function detach(
  { settings, target }: Engagement,
  { json }: Invocation["flags"],
): Promise<number> {
  if (json) printJson({ id: target.id });
  else print(target.id);
  const warning = await withServices(settings, (services) =>
    checkServed(services, target.taskQueue),
  );
  say(warning ?? `To follow it: lumen watch ${target.id}`);
  return EXIT.success;
}
