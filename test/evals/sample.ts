import { createHash } from "node:crypto";
import { invalidOptions } from "../../build/workflows/contract/error.js";
import { groupsOf } from "./report.js";

/** The tasks that `--only` names, or else `--tasks` of them by `--seed`. */
export function chosen(tasks, { only, tasks: size = "all", seed }) {
  if (!only) return size === "all" ? tasks : sample(tasks, size, seed);
  const unknown = only.find((id) => !tasks.some((task) => task.id === id));
  if (unknown) throw invalidOptions(`There is no task "${unknown}". One is "${tasks[0].id}".`);
  return tasks.filter(({ id }) => only.includes(id));
}

/** Takes a task from each group in turn. The seed alone decides which, whatever the file's order. */
export function sample(tasks, size, seed) {
  const lot = (name) => createHash("sha256").update(`${seed}/${name}`).digest("hex");
  const byLot = (nameOf) => (a, b) => (lot(nameOf(a)) < lot(nameOf(b)) ? -1 : 1);
  return groupsOf(tasks, "group")
    .toSorted(byLot(([{ group }]) => group))
    .flatMap((group) => group.toSorted(byLot(({ id }) => id)).map((task, turn) => ({ task, turn })))
    .toSorted((a, b) => a.turn - b.turn)
    .slice(0, size)
    .map(({ task }) => task)
    .toSorted((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }));
}
