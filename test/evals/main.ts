import { Command, InvalidArgumentError, Option } from "commander";
import { print, printJson, say } from "../../client/cli/terminal.js";
import { LumenError } from "../../build/client/index.js";
import { reportInWords } from "./report.js";
import { evaluate, Unfinished } from "./runner.js";

function count(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

const program = new Command("npm run eval --")
  .description("Measures how many tasks a model gets done. See docs/evals.md.")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2));

function day(text) {
  if (new Date(text).toJSON()?.slice(0, 10) === text) return text;
  throw new InvalidArgumentError("Give a date such as 2026-03-08.");
}

const insteadOfModel = (flags, description) =>
  new Option(flags, description).conflicts(["model", "baseUrl", "maxTotalCost"]);

async function standInOf({ relay, solver }) {
  if (relay) return (await import("./relay.js")).openRelay;
  return solver && (await import("./miniwob/solver.js")).openSolver;
}

function suite(name, description, trials = 3) {
  return program
    .command(name)
    .description(description)
    .option("--model <provider/id>", "the agent's model")
    .option("--base-url <url>", "an OpenAI-compatible endpoint")
    .option("--price <in,out>", "dollars for a million tokens, for an unlisted model")
    .option("--coordinates <space>", "how a compatible model points: pixels or grid")
    .option("--context-window <tokens>", "the window of an unlisted model")
    .addOption(
      insteadOfModel("--relay <folder>", "write each request there, and wait for a reply file"),
    )
    .option("--only <task...>", "just the tasks with these ids")
    .option("--trials <n>", "independent runs of each task", count, trials)
    .option("--max-steps <n>", "the steps that a trial may take", count, 50)
    .option("--timeout <time>", "the time that a trial may take", "10m")
    .option("--concurrency <n>", "trials at a time", count, 4)
    .option("--max-total-cost <usd>", "pause at this cost of all trials")
    .option("--id <id>", "names the eval; the same command with the same id goes on with it")
    .option("--json", "print the report, with every trial, as one JSON object")
    .action(async (...given) => {
      const command = given.at(-1);
      const options = { ...command.opts(), checkout: command.args[0] };
      const { open } = await import(`./${name}/suite.ts`);
      const openStandIn = await standInOf(options);
      const report = await evaluate(name, { open, openStandIn }, options, say);
      if (options.json) printJson(report);
      else print(reportInWords(report));
    });
}

function sampled(command) {
  return command
    .option(
      "--tasks <n>",
      "the size of the sample, or all",
      (n) => (n === "all" ? n : count(n)),
      25,
    )
    .option("--seed <text>", "chooses the sample", "1");
}

function fromCheckout(name, description, repository) {
  return sampled(suite(name, description, 1)).argument("<checkout>", `your clone of ${repository}`);
}

suite("offline", "tasks on local apps, judged by the apps' own state");
fromCheckout(
  "miniwob",
  "small widgets, judged by their pages",
  "Farama-Foundation/miniwob-plusplus",
).addOption(
  insteadOfModel("--solver", "play with a script that knows the right actions").conflicts("relay"),
);
fromCheckout(
  "webarena-infinity",
  "business apps, judged by their state",
  "web-arena-x/webarena-infinity",
).option("--today <date>", "the date in the apps, which their data assumes", day, "2026-03-08");
fromCheckout("webgames", "challenges that end in a password", "convergence-ai/webgames, built");
sampled(suite("webvoyager", "tasks on 15 live sites, judged by a model"))
  .option("--data <file or URL>", "the tasks (default: downloaded from their authors)")
  .option("--judge <provider/id>", "the judge's model (default: the agent's)")
  .option("--site-kb <file>", "tips for sites, beside the built-in ones")
  .option("--keep-dates", "leave past dates in travel tasks as they are");

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof LumenError || error instanceof Unfinished)) throw error;
  say(error.message);
  process.exitCode = error instanceof Unfinished ? 3 : 2;
}
