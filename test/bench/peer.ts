import { spawn } from "node:child_process";
import { once } from "node:events";
import { CHROME, findProgram } from "../../worker/programs.js";
import { CLEAN_ENV, signalAll } from "../support/command.js";
import { MODEL } from "./instant-model.js";

const DEADLINE_MS = 600_000;

/** Runs another agent's command on a job, and returns when it was started. */
export async function runPeer(rig, command, model, { id, instruction, startUrl, maxSteps }) {
  const env = {
    ...process.env,
    ...CLEAN_ENV,
    ...model.env,
    BENCH_MODEL: MODEL.split("/")[1],
    BENCH_ID: id,
    BENCH_TASK: instruction,
    BENCH_URL: startUrl,
    BENCH_MAX_STEPS: String(maxSteps),
    BENCH_CHROME: await findProgram(CHROME, process.env),
  };
  const startedAt = performance.now();
  const peer = spawn(command, { shell: true, env, detached: true, stdio: ["ignore", 2, 2] });
  const end = () => signalAll([{ pid: -peer.pid }]);
  rig.defer(end);
  const [code] = await once(peer, "exit", { signal: AbortSignal.timeout(DEADLINE_MS) }).finally(
    end,
  );
  const requests = model.stepsOf(id).length;
  if (requests < maxSteps) {
    throw new Error(`The peer ended with ${code} after ${requests} of ${maxSteps} model requests.`);
  }
  return startedAt;
}
