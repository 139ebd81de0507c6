import type { z } from "zod";
import type { Effort } from "../../workflows/contract/task.js";

type Level = z.infer<typeof Effort>;

const BUDGETS: Record<Level, number> = { low: 2048, medium: 8192, high: 16_384 };

export function effortOf(thinking: number | Level): Level {
  if (typeof thinking === "string") return thinking;
  return thinking <= BUDGETS.low ? "low" : thinking <= BUDGETS.medium ? "medium" : "high";
}

export function budgetOf(thinking: number | Level): number {
  return typeof thinking === "string" ? BUDGETS[thinking] : thinking;
}
