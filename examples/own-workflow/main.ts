// Needs TEMPORAL_ADDRESS, LUMEN_MODEL and that model's key.
import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { Client } from "@temporalio/client";
import { NativeConnection, Worker } from "@temporalio/worker";
import { createWorker } from "lumen-durable/worker";

const id = `restock-${randomUUID()}`;
const connection = await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS });
const team = await Worker.create({
  connection,
  taskQueue: id,
  workflowsPath: fileURLToPath(new URL("workflows.js", import.meta.url)),
});
// In production this is `lumen worker`, in a process of its own.
const lumen = await createWorker({ taskQueue: `${id}-browsers` });

const args = [process.argv[2], process.env.LUMEN_MODEL, lumen.taskQueue];
const restock = new Client({ connection }).workflow.execute("restock", {
  workflowId: id,
  taskQueue: id,
  args,
});
console.log(await team.runUntil(restock));

await lumen.drain();
await connection.close();
