// Preloaded into Lumen. Stops the process in the middle of a workflow's code, which a signal from
// outside hits too seldom to test.
const { promiseHooks } = require("node:v8");
const { Script } = require("node:vm");

const { runInContext } = Script.prototype;
let isInWorkflow = false;

Script.prototype.runInContext = function (...args) {
  isInWorkflow = true;
  try {
    return runInContext.apply(this, args);
  } finally {
    isInWorkflow = false;
  }
};

let isInCallback = false;
promiseHooks.onBefore(() => (isInCallback = isInWorkflow));
promiseHooks.onAfter(() => (isInCallback = false));

let promises = 0;
promiseHooks.onInit(() => {
  if (!isInCallback || ++promises !== 20) return;
  process.kill(process.pid, "SIGSTOP");
  // On waking, the deadlock detector's thread gets its turn before this code can return.
  for (let turn = 0; turn < 3; turn++)
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
});
