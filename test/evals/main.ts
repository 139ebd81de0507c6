import { Command, InvalidArgumentError } from "commander";
import { print, printJson, say } from "../../client/cli/terminal.js";
import { LumenError } from "../../dist/client/index.js";
import { reportInWords } from "./report.js";
import { evaluate, Unfinished } from "./runner.js";

function count(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

const program = new Command("npm run eval --")
  .description("Measures how many tasks a model gets done. See docs/evals.md.")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2));

function suite(name, description) {
  return program
    .command(name)
    .description(description)
    .option("--model <provider/id>", "the agent's model")
    .option("--base-url <url>", "an OpenAI-compatible endpoint")
    .option("--price <in,out>", "dollars for a million tokens, for an unlisted model")
    .option("--coordinates <space>", "how a compatible model points: pixels or grid")
    .option("--context-window <tokens>", "the window of an unlisted model")
    .option("--only <task...>", "just the tasks with these ids")
    .option("--trials <n>", "independent runs of each task", count, 3)
    .option("--max-steps <n>", "the steps that a trial may take", count, 50)
    .option("--timeout <time>", "the time that a trial may take", "10m")
    .option("--concurrency <n>", "trials at a time", count, 4)
    .option("--max-total-cost <usd>", "pause at this cost of all trials")
    .option("--id <id>", "names the eval; the same command with the same id goes on with it")
    .option("--json", "print the report, with every trial, as one JSON object")
    .action(async (options) => {
      const report = await evaluate(name, (await import(`./${name}/suite.ts`)).open, options, say);
      if (options.json) printJson(report);
      else print(reportInWords(report));
    });
}

suite("offline", "tasks on local apps, judged by the apps' own state");
suite("webvoyager", "tasks on 15 live sites, judged by a model")
  .option("--data <file or URL>", "the tasks (default: downloaded from their authors)")
  .option("--tasks <n>", "the size of the sample, or all", (n) => (n === "all" ? n : count(n)), 25)
  .option("--seed <text>", "chooses the sample", "1")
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
