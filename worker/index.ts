export type { WorkerOptions } from "./options/schema.js";
export { createWorker, type SharedWorker } from "./shared-worker.js";
