import { setMaxListeners } from "node:events";
import type { Client } from "@temporalio/client";

/** Makes calls to the server that the signal aborts. The SDK would leave a listener on it for each. */
export async function abortably<T>(
  client: Client,
  signal: AbortSignal | undefined,
  calls: () => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const own = new AbortController();
  setMaxListeners(0, own.signal);
  const abort = (): void => own.abort();
  signal?.addEventListener("abort", abort);
  try {
    return await client.withAbortSignal(own.signal, calls);
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}
