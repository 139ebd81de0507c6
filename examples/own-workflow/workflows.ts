import { browserTask } from "lumen-durable/workflows";

/** A team's own workflow, with a browser task as one of its steps. */
export async function restock(shopUrl: string, model: string, taskQueue: string): Promise<string> {
  const order = await browserTask(
    { instruction: "Order one lamp.", startUrl: shopUrl, model },
    { taskQueue },
  );
  return `${order.status} ${order.result}`;
}
