import { join } from "node:path";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";

const ACTIVITIES_A_STEP = 4;
const [WARM_UP_STEPS, STEPS] = [5, 30];
/** About what a real activity takes and returns. */
const PAYLOAD = "x".repeat(600);

/** The time of a step whose four activities do nothing, on this server. */
export async function idleStepMs({ client, server }) {
  Runtime.install({ logger: new DefaultLogger("ERROR"), shutdownSignals: [] });
  const calledAt = [];
  const connection = await NativeConnection.connect(server.connectionOptions);
  const worker = await Worker.create({
    connection,
    namespace: server.namespace,
    taskQueue: "idle",
    workflowsPath: join(import.meta.dirname, "idle-workflow.ts"),
    activities: { idle: async (payload) => (calledAt.push(performance.now()), payload) },
    maxConcurrentWorkflowTaskExecutions: 4,
    maxConcurrentWorkflowTaskPolls: 4,
    maxConcurrentActivityTaskPolls: 5,
  });
  const args = [(WARM_UP_STEPS + STEPS) * ACTIVITIES_A_STEP + 1, PAYLOAD];
  await worker
    .runUntil(
      client.workflow.execute("idleActivities", { taskQueue: "idle", workflowId: "idle", args }),
    )
    .finally(() => connection.close());
  return (calledAt.at(-1) - calledAt[WARM_UP_STEPS * ACTIVITIES_A_STEP]) / STEPS;
}
