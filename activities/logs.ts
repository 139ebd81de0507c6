export const SURFACES = ["cdp", "actions", "browser", "history", "adapter", "loop"] as const;
export type Surface = (typeof SURFACES)[number];

type Write = (fields: Record<string, unknown>, message: string) => void;

/** A pino logger fits, and so does `console`. */
export interface Logger {
  debug: Write;
  info: Write;
  warn: Write;
  error: Write;
}

export type Logs = Record<Surface, Logger>;
