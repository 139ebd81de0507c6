import { spawnSync } from "node:child_process";
import { ensureBuilt, ensurePrograms, ROOT } from "./checkout.js";

ensureBuilt();
await ensurePrograms();
const args = ["node_modules/vitest/vitest.mjs", "run", ...process.argv.slice(2)];
process.exitCode = spawnSync(process.execPath, args, { cwd: ROOT, stdio: "inherit" }).status ?? 1;
