// Installs the package as a user would, outside the checkout and under a path with spaces.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ensureBuilt, ensurePrograms, ROOT } from "../../scripts/checkout.js";

const LARGEST_TARBALL_BYTES = 2 ** 20;
const RESOLUTIONS = { nodenext: "nodenext", bundler: "esnext" };

ensureBuilt();
await ensurePrograms();
const scratch = mkdtempSync(join(tmpdir(), "lumen package "));
const isOwn = ([name]) => !/^(npm_|TEMPORAL_|OTEL_|LUMEN_(?!CHROME|TEMPORAL))/.test(name);
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(isOwn)),
  LUMEN_HOME: join(scratch, "home"),
};

function run(cwd, command, ...args) {
  return execFileSync(command, args, {
    cwd,
    env,
    encoding: "utf8",
    stdio: "pipe",
    timeout: 600_000,
  });
}

function check(name, source) {
  const app = join(scratch, name);
  mkdirSync(app);
  writeFileSync(join(app, "package.json"), '{ "type": "module", "private": true }');
  copyFileSync(join(import.meta.dirname, "program.ts"), join(app, "program.ts"));
  run(app, "npm", "install", "--prefer-offline", source);
  const lumen = (...args) => run(app, join(app, "node_modules/.bin/lumen"), ...args);
  try {
    assert.equal(
      lumen("--version").trim(),
      JSON.parse(readFileSync(join(ROOT, "package.json"))).version,
    );
    assert.match(lumen("demo"), /holds 1 order/);
    for (const [moduleResolution, module] of Object.entries(RESOLUTIONS)) {
      const compilerOptions = {
        strict: true,
        target: "es2022",
        types: ["node"],
        module,
        moduleResolution,
      };
      writeFileSync(join(app, "tsconfig.json"), JSON.stringify({ compilerOptions }));
      run(app, join(ROOT, "node_modules/.bin/tsc"));
      assert.equal(run(app, process.execPath, "program.js"), "success INVALID_OPTIONS\n");
    }
  } finally {
    lumen("stop");
  }
  console.log(`Installed ${name}: the demo runs, and a strict program compiles and runs.`);
}

try {
  const tarball = join(
    scratch,
    run(ROOT, "npm", "pack", "--silent", "--pack-destination", scratch).trim().split("\n").at(-1),
  );
  assert.ok(statSync(tarball).size < LARGEST_TARBALL_BYTES, "The tarball has grown past 1 MiB.");
  check("from a tarball", tarball);
  check("from git", `git+${pathToFileURL(ROOT)}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
