import { chosen } from "../runner.js";
import { verdictOn } from "./judge.js";
import { serveApps } from "./server.js";
import { TASKS } from "./tasks.js";

export async function open({ notebook, only }) {
  const tasks = chosen(TASKS, only);
  const apps = await serveApps(notebook);
  return {
    tasks,
    about: "Judged by the apps' own state.",
    options: {
      policy: { allowedDomains: ["127.0.0.1"] },
      downloadDir: `${notebook.folder}/downloads/{{name}}`,
    },
    startUrlOf: apps.admit,
    judge: async (task, { row, downloads }) =>
      verdictOn(task, await apps.stateOf(row.name), downloads),
    [Symbol.asyncDispose]: apps.close,
  };
}
