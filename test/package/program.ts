import { Agent, LumenError, ModelVerifier, type RunResult } from "lumen-durable";
import * as Original from "lumen-durable/original";
import { createWorker } from "lumen-durable/worker";
import type { browserTask } from "lumen-durable/workflows";
import { z } from "zod";

export type Exported = [typeof browserTask, typeof createWorker];

// As programs for the original Lumen are typed.
export const monitor: Original.LoopMonitor = {
  stepCompleted: (_, response: Original.ModelResponse) => void response.usage,
};
export const detailOf = (event: Original.StreamEvent): string =>
  event.type === "action"
    ? event.action.type
    : event.type === "screenshot"
      ? event.imageBase64
      : "";

const [demo] = await Agent.list();
const result: RunResult = await (await Agent.resume(demo!.id)).result();

const refusal = await Agent.run({
  instruction: "",
  verifier: new ModelVerifier(),
  schema: z.object({ price: z.number() }),
}).then(
  ({ output }) => output?.price.toFixed(2),
  (error: unknown) => error instanceof LumenError && error.code,
);

// Each entry of the bundle must get the same classes.
const workerRefusal = await createWorker({ taskQueue: "" }).catch((error: unknown) => error);
const isOneCopy = workerRefusal instanceof LumenError && Original.LumenError === LumenError;

console.log(result.status, isOneCopy && refusal);
