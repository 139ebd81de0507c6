import { ensureBuilt, ensurePrograms } from "./checkout.js";

ensureBuilt();
await ensurePrograms();
// npm runs scripts in the package's folder, but the user's paths start where the user is.
process.chdir(process.env.INIT_CWD ?? ".");
await import("../bin/lumen.js");
