import { parseArgs } from "node:util";
import { vitest } from "./checkout.js";

const { values } = parseArgs({
  options: { faults: { type: "string", default: "300" }, seed: { type: "string", default: "1" } },
});
await vitest(["test/chaos"], { CHAOS_FAULTS: values.faults, CHAOS_SEED: values.seed });
