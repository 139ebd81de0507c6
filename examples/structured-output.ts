import { Agent } from "lumen-durable";
import { z } from "zod";

const result = await Agent.run({
  instruction: "Order one lamp, and report what it cost.",
  startUrl: process.argv[2],
  schema: z.object({ dollars: z.number() }),
});

console.log(result.status, result.output?.dollars.toFixed(2));
