export { createWorker, type SharedWorker, type WorkerOptions } from "./shared-worker.js";
