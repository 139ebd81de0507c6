import { Agent } from "lumen-durable";

// The runs share a browser, a transcript and the written state.
const agent = new Agent({ maxSteps: 20 });
await agent.run({ instruction: "Log in and order one lamp.", startUrl: process.argv[2] });
const handle = JSON.stringify(agent.serialize());
await agent.close();

// Another process could do this, days later: it is still logged in.
await using later = await Agent.resume(JSON.parse(handle));
const result = await later.run({ instruction: "What does the receipt say?" });

console.log(result.status, result.result);
