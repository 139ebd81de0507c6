import type { ClusterLock, ClusterLocks } from "../activities/dependencies.js";
import { digest } from "../common/store/store.js";
import type { Services } from "./services.js";
import { withAbortSignal } from "./with-abort-signal.js";
import { describeWorkflow, didStart, isOpen, unlessClosed } from "./workflow-tree.js";

/** A lock is a workflow that no worker runs: Temporal allows one open workflow for an id. */
const LOCK = { type: "lumenLock", taskQueue: "lumen-locks" };

export function clusterLocks({ client, store }: Services): ClusterLocks {
  const idOf = ({ name }: ClusterLock): string =>
    `@lock/${digest(store.backend.location).slice(0, 8)}/${name}`;

  async function heldBy(
    lock: ClusterLock,
  ): Promise<{ holder: string; free(): Promise<void> } | undefined> {
    const workflow = await describeWorkflow(client, idOf(lock));
    if (!workflow || !isOpen(workflow)) return undefined;
    const handle = client.workflow.getHandle(workflow.workflowId, workflow.runId);
    return {
      holder: String(workflow.memo?.holder),
      free: () => unlessClosed(handle.terminate("Released.")),
    };
  }

  async function acquire(lock: ClusterLock, leaseMs: number): Promise<boolean> {
    const held = await heldBy(lock);
    if (held?.holder === lock.holder) return true;
    if (held) {
      const run = await describeWorkflow(client, held.holder);
      if (!run || isOpen(run)) return false;
      await held.free();
    }
    return didStart(
      client.workflow.start(LOCK.type, {
        workflowId: idOf(lock),
        taskQueue: LOCK.taskQueue,
        workflowExecutionTimeout: leaseMs,
        memo: { holder: lock.holder },
      }),
    );
  }

  async function release(lock: ClusterLock): Promise<void> {
    const held = await heldBy(lock);
    if (held?.holder === lock.holder) await held.free();
  }

  return {
    acquire: (lock, leaseMs, signal) =>
      withAbortSignal(client, signal, () => acquire(lock, leaseMs)),
    release: (lock, signal) => withAbortSignal(client, signal, () => release(lock)),
  };
}
