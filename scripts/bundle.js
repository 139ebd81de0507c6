// Node is slow to find and link ES modules, so the package has few of them.
import { readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { build } from "rolldown";
import { ROOT } from "./checkout.js";

/** They share their chunks, so a `--config` module gets the same classes as the command. */
const ENTRIES = [
  "client/index",
  "client/original",
  "client/cli/main",
  "worker/index",
  "activities/files/renderer",
];

/**
 * Every run loads these, and `require` does so faster than `import`. Anthropic's packages must all
 * be loaded in one way, or the clouds' errors would come from a second copy of its SDK.
 */
const REQUIRED = /^(@anthropic-ai\/|@temporalio\/|sharp$)/;

/**
 * It pins an older @temporalio/common than the rest of the SDK and does not run on the newer one, so
 * as a dependency it would install Temporal's packages twice. Depend on it once the versions match.
 */
const INLINED = "@temporalio/envconfig";

const STUB = "\0require:";

/** Bundles Lumen's compiled modules. Other packages stay outside, where users can update them. */
export async function bundle(from, to) {
  const license = readFileSync(join(ROOT, "node_modules", INLINED, "LICENSE"), "utf8");
  await build({
    input: Object.fromEntries(ENTRIES.map((name) => [name, join(from, `${name}.js`)])),
    platform: "node",
    cwd: ROOT,
    plugins: [{ name: "packages", resolveId: resolvePackage, load: loadStub }],
    output: {
      dir: to,
      chunkFileNames: "chunks/[name]-[hash].js",
      postBanner: ({ moduleIds }) =>
        moduleIds.some((id) => id.includes(INLINED))
          ? `/* Contains ${INLINED}.\n\n${license}*/`
          : "",
    },
  });
}

function resolvePackage(id, importer = "") {
  if (id.startsWith(".") || isAbsolute(id) || id === INLINED) return null;
  if (importer.includes(INLINED) && id.startsWith("@temporalio/")) return null;
  return REQUIRED.test(id) && !importer.startsWith(STUB) ? STUB + id : { id, external: true };
}

function loadStub(id) {
  if (!id.startsWith(STUB)) return null;
  return `module.exports = require(${JSON.stringify(id.slice(STUB.length))});`;
}
