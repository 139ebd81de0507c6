import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { invalidOptions } from "../../../build/workflows/contract/error.js";
import { Unfinished } from "../runner.js";

const CHECK = join(import.meta.dirname, "check.py");
const TIMEOUT_MS = 60_000;

/** Asked before any trial runs, so that none is paid for in vain. */
export async function findPython() {
  const python = await which("python3", { nothrow: true });
  if (!python) throw invalidOptions("This suite's checkers need python3 on the PATH.");
  return python;
}

/** `json` is the last state that the app reported. */
export async function verdictOn(python, checker, { json }) {
  if (!json) return { passed: false, reason: "The app reported no state." };
  const checking = promisify(execFile)(python, ["-I", CHECK, checker], { timeout: TIMEOUT_MS });
  // A Python that ends before it has read all is reported below.
  checking.child.stdin.on("error", () => {}).end(json);
  const { stdout } = await checking.catch(({ stderr }) => {
    const cause = stderr.trim().split("\n").at(-1) || "it was stopped";
    throw new Unfinished(`${checker} did not run (${cause}). The trials are kept.`);
  });
  return JSON.parse(stdout);
}
