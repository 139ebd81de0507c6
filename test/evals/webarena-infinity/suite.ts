import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { invalidOptions } from "../../../build/workflows/contract/error.js";
import { inCheckout, parseTasks } from "../checkout.js";
import { chosen } from "../sample.js";
import { LOOPBACK_ONLY, serveTrials } from "../trial-server.js";
import { appOf } from "./app.js";
import { findPython, verdictOn } from "./judge.js";

const TASKS_FILE = "real-tasks.json";
const REMEDY = "give a clone of webarena-infinity";
/** That of the suite's own agent for Claude. */
const VIEWPORT = "1280x800";

const Task = z.object({
  id: z.string(),
  difficulty: z.string(),
  instruction: z.string().min(1),
  verify: z.string(),
});

export async function open(flags) {
  const { checkout, notebook, seed, today } = flags;
  const tasks = chosen(await readTasks(inCheckout(checkout, "apps", REMEDY), today), flags);
  const python = await findPython();
  const server = await serveTrials(notebook);
  return {
    ...server,
    tasks,
    about: `Seed ${seed}, on ${today}.`,
    options: {
      ...LOOPBACK_ONLY,
      browser: { viewport: VIEWPORT, timezone: "UTC" },
      systemPrompt: `For this task and this site, take today to be ${today} instead.`,
    },
    judge: async ({ checker }, { row }) =>
      verdictOn(python, checker, await server.stateOf(row.name)),
  };
}

async function readTasks(apps, today) {
  const names = (await readdir(apps)).filter((name) => existsSync(join(apps, name, TASKS_FILE)));
  if (names.length === 0) throw invalidOptions(`No app in ${apps} has a ${TASKS_FILE}: ${REMEDY}.`);
  const ofApps = names.toSorted().map(async (group) => {
    const folder = join(apps, group);
    const app = appOf(folder, today);
    const tasks = await parseTasks(join(folder, TASKS_FILE), Task, JSON.parse);
    return tasks.map(({ id, verify, ...task }) => {
      return {
        ...task,
        id: `${group}/${id}`,
        group,
        checker: join(folder, verify),
        path: "/",
        app,
      };
    });
  });
  return (await Promise.all(ofApps)).flat();
}
