import { Agent, CustomGate } from "lumen-durable";

const onReceipt = new CustomGate(({ url }) => ({
  passed: new URL(url).pathname === "/receipt",
  reason: "The receipt is not on the screen yet.",
}));

const result = await Agent.run({
  instruction: "Order one lamp.",
  startUrl: process.argv[2],
  verifier: onReceipt,
  preActionHook: (action) =>
    action.type === "uploadFile"
      ? { decision: "deny", reason: "No uploads." }
      : { decision: "allow" },
});

console.log(result.status, result.result);
