import { ensureBuilt, ensurePrograms } from "./checkout.js";

/** Runs a program of the test folder, after all the set-up that it needs. */
export async function runTypeScript(path) {
  ensureBuilt();
  await ensurePrograms();
  // npm runs scripts in the package's folder, but the user's paths start where the user is.
  process.chdir(process.env.INIT_CWD ?? ".");
  (await import("tsx/esm/api")).register();
  await import(path);
}
