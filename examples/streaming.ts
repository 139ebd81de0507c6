import { Agent } from "lumen-durable";

await using agent = new Agent();

for await (const event of agent.stream({
  instruction: "Order one lamp.",
  startUrl: process.argv[2],
})) {
  if (event.type === "action") console.log(`step ${event.step}: ${event.action?.type}`);
  if (event.type === "done") console.log(event.result.status, event.result.result);
}
