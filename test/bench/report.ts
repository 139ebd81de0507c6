import { table } from "../../client/cli/terminal.js";

const RELATIONS = {
  atMost: { sign: "≤", holds: (value, limit) => value <= limit },
  below: { sign: "<", holds: (value, limit) => value < limit },
  atLeast: { sign: "≥", holds: (value, limit) => value >= limit },
};

/** `goal` is `{ atMost }`, `{ below }` or `{ atLeast }`. */
export function figure(name, value, unit = "", goal = undefined) {
  if (!Number.isFinite(value)) throw new Error(`Too few samples for "${name}": use a larger size.`);
  if (!goal) return { name, value, unit };
  const [[relation, limit]] = Object.entries(goal);
  return { name, value, unit, goal, met: RELATIONS[relation].holds(value, limit) };
}

function numberInWords(value) {
  const maximumFractionDigits = value < 10 ? 2 : value < 100 ? 1 : 0;
  return value.toLocaleString("en", { maximumFractionDigits });
}

function rowOf({ name, value, unit, goal, met }) {
  const measured = [name, `${numberInWords(value)} ${unit}`];
  if (!goal) return [...measured, "", ""];
  const [[relation, limit]] = Object.entries(goal);
  return [
    ...measured,
    `${RELATIONS[relation].sign} ${numberInWords(limit)}`,
    met ? "met" : "MISSED",
  ];
}

export function sectionInWords(name, { figures, error }) {
  if (!figures) return `\n${name.toUpperCase()} failed: ${error}`;
  return `\n${table([[name.toUpperCase(), "MEASURED", "GOAL", ""], ...figures.map(rowOf)])}`;
}

export function machineInWords({ cpu, cores, memoryGb, system, load, versions }) {
  return [
    `${cores} cores of ${cpu}, ${memoryGb} GB, ${system}; load ${load.toFixed(1)} at the start`,
    Object.values(versions).join("; "),
  ].join("\n");
}
