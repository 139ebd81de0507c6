import { ONCE_TOKEN } from "../contract/messages.js";
import type { Ending } from "../contract/run.js";

/** A run that sent a guarded write and did not succeed must not look safe to try again. */
export function honestEnding(ending: Ending, spent: string[]): Ending {
  const sent = spent.filter((token) => token.startsWith(ONCE_TOKEN));
  if (sent.length === 0 || ending.status === "success" || ending.status === "paused") return ending;
  const patterns = sent.map((token) => `"${token.slice(ONCE_TOKEN.length)}"`).join(" and ");
  const why = ending.error ? ` ${ending.error.message}` : "";
  const message = `A write matching ${patterns} was sent, but the run ended as ${ending.status}: check on the site whether it took effect.${why}`;
  return {
    ...ending,
    status: "needsReview",
    error: { ...ending.error, code: "NEEDS_REVIEW", message },
  };
}
