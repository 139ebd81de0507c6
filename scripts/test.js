import { vitest } from "./checkout.js";

await vitest(process.argv.slice(2));
