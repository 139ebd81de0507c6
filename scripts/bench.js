import { runTypeScript } from "./run-typescript.js";

await runTypeScript("../test/bench/main.ts");
