export const EXIT = {
  success: 0,
  unsuccessful: 1,
  /** Wrong usage or settings: nothing was started. */
  usage: 2,
  paused: 3,
  interrupted: 130,
} as const;

export function exitCodeOf(status: string): number {
  if (status === "success") return EXIT.success;
  return status === "paused" ? EXIT.paused : EXIT.unsuccessful;
}

/** Aborts at the first Ctrl-C or SIGTERM. A second Ctrl-C ends the process at once, which is safe too. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void => {
    if (controller.signal.aborted) process.exit(EXIT.interrupted);
    controller.abort();
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  return controller.signal;
}
