export { lumenBatch } from "./batch.js";
export { browserTask, type BrowserTaskOptions } from "./browser-task.js";
export { lumenRun, lumenRun as lumenChildRun } from "./run.js";
export { lumenSession } from "./session.js";
