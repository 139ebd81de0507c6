import { ModelVerifier } from "../../../build/client/index.js";
import { chosen } from "../sample.js";
import { AUTHORS_FILE, loadTasks } from "./data.js";
import { withFutureDates } from "./dates.js";
import { openJudge } from "./judge.js";

export async function open(flags) {
  const { notebook, model, judge = model, seed, keepDates } = flags;
  const ask = await openJudge(judge, flags);
  const { tasks: all, digest } = await (flags.data
    ? loadTasks(flags.data, notebook.folder)
    : notebook.once("tasks", () => loadTasks(AUTHORS_FILE, notebook.folder)));
  const tasks = chosen(all, flags);
  const today = new Date(await notebook.once("started", Date.now));
  return {
    tasks: keepDates ? tasks : tasks.map((task) => withFutureDates(task, today)),
    about: `Judge ${judge}, seed ${seed}, data ${digest.slice(0, 12)}.`,
    options: { verifier: new ModelVerifier(), siteKB: flags.siteKb },
    startUrlOf: ({ url }) => url,
    judge: (task, row) => notebook.once(`verdict ${judge} ${row.id}`, () => ask(task, row)),
    async [Symbol.asyncDispose]() {},
  };
}
