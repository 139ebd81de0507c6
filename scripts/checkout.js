// Brings a fresh clone to where it can run. It may use nothing but Node itself.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const BUILD_STAMP = join(ROOT, "node_modules/.lumen-build");
const INSTALL_STAMP = join(ROOT, "node_modules/.lumen-install");
const SOURCES = ["workflows", "common", "activities", "worker", "client"];

function digestOf(files) {
  const hash = createHash("sha256");
  for (const file of files) hash.update(file).update(readFileSync(join(ROOT, file)));
  return hash.digest("hex");
}

export function sourceDigest() {
  const files = SOURCES.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(folder, name)),
  );
  const sources = files.filter((file) => /\.\w+$/.test(file)).toSorted();
  return digestOf([
    ...sources,
    "package-lock.json",
    "tsconfig.json",
    "scripts/build.js",
    "scripts/bundle.js",
  ]);
}

function isStamped(stamp, digest) {
  return existsSync(stamp) && readFileSync(stamp, "utf8") === digest;
}

// Its output goes to stderr, since stdout is for the result of the command that follows.
function step(title, command, args) {
  console.error(title);
  const stdio = ["ignore", process.stderr, process.stderr];
  const { status } = spawnSync(command, args, { cwd: ROOT, stdio });
  if (status !== 0) process.exit(status ?? 1);
}

/** Installs the packages and builds, each only if it is out of date. */
export function ensureBuilt() {
  if (!isStamped(INSTALL_STAMP, digestOf(["package-lock.json"]))) {
    const verb = existsSync(join(ROOT, "node_modules")) ? "install" : "ci";
    step("Installing packages.", "npm", [
      verb,
      "--include=dev",
      "--ignore-scripts",
      "--loglevel=error",
    ]);
    writeFileSync(INSTALL_STAMP, digestOf(["package-lock.json"]));
  }
  const hasOutput = ["build", "dist"].every((folder) => existsSync(join(ROOT, folder)));
  if (!hasOutput || !isStamped(BUILD_STAMP, sourceDigest())) {
    step("Building.", process.execPath, ["scripts/build.js"]);
  }
}

/** Installs Chrome and the Temporal CLI if they are missing. */
export async function ensurePrograms() {
  const { ensureProgram } = await import("../build/worker/install.js");
  const { CHROME, TEMPORAL } = await import("../build/worker/programs.js");
  for (const program of [CHROME, TEMPORAL]) {
    // Neither a wrong setting nor a failure stops here, since not every command needs both.
    if (process.env[program.variable]) continue;
    await ensureProgram(program, process.env, console.error).catch((error) =>
      console.error(error.message),
    );
  }
}

/** Runs tests, after all the set-up that they need. */
export async function vitest(args, variables = {}) {
  ensureBuilt();
  await ensurePrograms();
  const { ensureFonts } = await import("../build/worker/install.js");
  const problem = await ensureFonts(process.env, console.error);
  if (problem) console.error(problem);
  const { status } = spawnSync(
    process.execPath,
    ["node_modules/vitest/vitest.mjs", "run", ...args],
    {
      cwd: ROOT,
      env: { ...process.env, ...variables },
      stdio: "inherit",
    },
  );
  process.exitCode = status ?? 1;
}
