import { fork } from "node:child_process";
import { once } from "node:events";
import { builtFile } from "../../common/package.js";
import type { Variables } from "../../common/variables.js";
import { UnreadableFile } from "./content.js";

const RENDERER = builtFile("activities/files/renderer.js");
export const DEADLINE_MS = 30_000;
/** 512 MB, in WebAssembly's pages of 64 KB. */
const MEMORY_CAP = "--wasm-max-mem-pages=8192";

export interface RenderRequest {
  bytes: Buffer;
  isPdf: boolean;
  /** From 1. */
  page: number;
  /** Texts to cover. */
  secrets: string[];
}

/** `png` is absent if the file has fewer pages. */
export interface Rendered {
  pages: number;
  png?: Buffer;
}

export type RenderReply = Rendered | { problem: string };

/** In a process of its own, which can be ended whatever the file makes it do. */
export async function renderPage(
  request: RenderRequest,
  { PATH, HOME }: Variables,
  signal: AbortSignal,
): Promise<Rendered> {
  const child = fork(RENDERER, {
    execArgv: [MEMORY_CAP],
    env: { PATH, HOME },
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    timeout: DEADLINE_MS,
    killSignal: "SIGKILL",
    signal,
  });
  let reply: RenderReply = {
    problem: `The page could not be drawn within ${DEADLINE_MS / 1000} s and 512 MB.`,
  };
  child.once("message", (message: RenderReply) => ((reply = message), child.kill("SIGKILL")));
  // A child that is gone before it has read this has no reply.
  child.send(request, () => {});
  await once(child, "exit");
  if ("problem" in reply) throw new UnreadableFile(reply.problem);
  return reply;
}
