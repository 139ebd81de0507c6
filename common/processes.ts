import { execFile } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { hasCode, unlessCode } from "./errors.js";
import { countdown } from "./waiting.js";

const EXIT_MS = 5000;

type Listed = [pid: number, commandLine: string];

/**
 * Kills the processes that were started with this argument. A recorded pid would not do: it can be
 * missing after a crash, and can have passed to another program.
 */
export async function killStartedWith(argument: string): Promise<void> {
  for (const left = countdown(EXIT_MS); left() > 0; await sleep(10)) {
    const found = (await listProcesses()).filter(([, line]) =>
      `${line} `.includes(` ${argument} `),
    );
    if (found.length === 0) return;
    for (const [pid] of found) {
      kill(-pid);
      kill(pid);
    }
  }
}

export async function isAlive(pid: number): Promise<boolean> {
  // A signal would also reach a process that has ended and that nobody has waited for.
  if (process.platform === "linux") return (await commandLineOf(String(pid))) !== "";
  try {
    return process.kill(pid, 0);
  } catch (error) {
    if (hasCode(error, "ESRCH", "EPERM")) return false;
    throw error;
  }
}

/** Does nothing to a process that has ended, or whose id has passed to another user. */
export function kill(pid: number, signal: NodeJS.Signals = "SIGKILL"): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (!hasCode(error, "ESRCH", "EPERM")) throw error;
  }
}

async function listProcesses(): Promise<Listed[]> {
  // Slim Linux images have no `ps`.
  if (process.platform === "linux") {
    const pids = (await readdir("/proc")).filter((name) => /^\d+$/.test(name));
    return Promise.all(
      pids.map(async (pid): Promise<Listed> => [Number(pid), await commandLineOf(pid)]),
    );
  }
  const { stdout } = await promisify(execFile)("ps", ["-xww", "-o", "pid=,command="], {
    maxBuffer: 2 ** 26,
    timeout: EXIT_MS,
  });
  return stdout.split("\n").map((line) => [Number.parseInt(line), line]);
}

async function commandLineOf(pid: string): Promise<string> {
  const reading = readFile(`/proc/${pid}/cmdline`, "utf8");
  const line = await unlessCode(["ENOENT", "ESRCH", "EACCES", "EPERM"], reading);
  return line?.replaceAll("\0", " ") ?? "";
}
