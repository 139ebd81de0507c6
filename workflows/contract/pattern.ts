import type { z } from "zod";

/** A refinement for a regular expression, or the text of one. */
export function compiles(pattern: string | RegExp, context: z.RefinementCtx): void {
  try {
    void new RegExp(pattern);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    context.addIssue({ code: "custom", message: `is not valid (${error.message})` });
  }
}
