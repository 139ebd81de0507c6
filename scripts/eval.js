import { runTypeScript } from "./run-typescript.js";

await runTypeScript("../test/evals/main.ts");
