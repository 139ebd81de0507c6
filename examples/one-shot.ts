import { Agent } from "lumen-durable";

const result = await Agent.run({
  instruction: "Order one lamp.",
  startUrl: process.argv[2],
});

console.log(result.status, result.result);
