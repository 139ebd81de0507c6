// Node is slow to find and link ES modules, so the package has few of them.
import { readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { build } from "esbuild";
import { rollup } from "rollup";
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

const DEFINE_REQUIRE = `import { createRequire } from "node:module";
const require = createRequire(import.meta.url);`;

/**
 * Bundles Lumen's compiled modules. Other packages stay outside, where users can update them.
 * esbuild would rename classes, and Temporal takes a failure's type from its class's name.
 */
export async function bundle(from, to) {
  const license = readFileSync(join(ROOT, "node_modules", INLINED, "LICENSE"), "utf8");
  const bundled = await rollup({
    input: Object.fromEntries(ENTRIES.map((name) => [name, join(from, `${name}.js`)])),
    // The compiler's helpers for `using` read `this` at the top level, of which Rollup would warn.
    context: "null",
    treeshake: false,
    external: (id) => isPackage(id) && !REQUIRED.test(id),
    plugins: [{ name: "commonjs", resolveId: (id) => (isPackage(id) ? id : null), load }],
  });
  await bundled.write({
    dir: to,
    chunkFileNames: "chunks/[name]-[hash].js",
    hoistTransitiveImports: false,
    banner: ({ moduleIds }) =>
      moduleIds.includes(INLINED) ? `/* Contains ${INLINED}.\n\n${license}*/` : "",
  });
  await bundled.close();
}

function isPackage(id) {
  return !id.startsWith(".") && !isAbsolute(id);
}

/** Stands in for a package with a module that requires it. */
async function load(id) {
  if (!isPackage(id)) return null;
  const code = `export default require(${JSON.stringify(id)});`;
  return {
    code: `${DEFINE_REQUIRE}\n${id === INLINED ? await withPackageInlined(code) : code}`,
    syntheticNamedExports: true,
  };
}

async function withPackageInlined(contents) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: ROOT },
    absWorkingDir: ROOT,
    bundle: true,
    platform: "node",
    format: "esm",
    external: ["smol-toml"],
    write: false,
  });
  return outputFiles[0].text;
}
