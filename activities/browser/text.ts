import type { RunContext } from "../dependencies.js";
import { clip } from "../model/text.js";

export const MAX_LENGTH = { title: 120, historyUrl: 300, note: 600, url: 2000 } as const;

/** Text that may leave this layer. Redaction comes first, since a cut could halve a secret. */
export function sanitize(run: RunContext, text: string, longest: number): string {
  const redacted = run.redact(text.replace(/(\bhttps?:\/\/)[^\s/?#@]*@/g, "$1"));
  return clip(redacted, longest);
}
