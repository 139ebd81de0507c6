// Compiles the sources into build/, and makes the package's dist/ from that.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { bundle } from "./bundle.js";
import { BUILD_STAMP, ROOT, sourceDigest } from "./checkout.js";

/** Temporal's SDK, or a person's browser, loads these by their paths. */
const UNBUNDLED = [
  "workflows",
  "worker/failure-converter.cjs",
  "client/web/live.js",
  "client/web/live-view/browser",
];

const build = join(ROOT, "build");
const dist = join(ROOT, "dist");
const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
const digest = sourceDigest();
for (const path of [BUILD_STAMP, build, dist]) rmSync(path, { recursive: true, force: true });
execFileSync(process.execPath, [tsc, "-p", ROOT], {
  stdio: ["ignore", process.stderr, process.stderr],
});
removeUnreachableDeclarations();
for (const path of UNBUNDLED) cpSync(join(build, path), join(dist, path), { recursive: true });
cpSync(join(ROOT, "client/report/styles"), join(dist, "client/report/styles"), { recursive: true });
await bundle(build, dist);

// No worker then has to bundle the workflows at its start.
const { code } = await bundleWorkflowCode({
  workflowsPath: join(build, "workflows/index.js"),
  workflowInterceptorModules: [join(build, "worker/telemetry/in-workflow.js")],
  logger: new DefaultLogger("WARN"),
});
if (code.includes("node_modules/zod/")) {
  throw new Error(
    "A workflow imports zod, which slows every start: use `import type` for schemas.",
  );
}
writeFileSync(join(dist, "workflow-bundle.js"), withoutPromiseStacks(code));
writeFileSync(BUILD_STAMP, digest);

/** Most modules cannot be reached from the package's exports, and their types would be a sixth of it. */
function removeUnreachableDeclarations() {
  const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json")));
  const entries = Object.values(exports)
    .filter((path) => path.endsWith(".js"))
    .map((path) => join(ROOT, path.replace(/js$/, "d.ts")));
  const flags = ["--ignoreConfig", "--listFilesOnly", "--module", "nodenext"];
  const listed = execFileSync(process.execPath, [tsc, ...flags, ...entries], { encoding: "utf8" });
  const reachable = new Set(listed.split("\n"));
  for (const name of readdirSync(dist, { recursive: true })) {
    const file = join(dist, name);
    if (file.endsWith(".d.ts") && !reachable.has(file)) rmSync(file);
  }
}

/**
 * The SDK makes an `Error` with no message for every promise of a workflow, and mapping those stacks
 * is half of a workflow task's time. Such an error gets no stack here. Every other keeps its own.
 */
function withoutPromiseStacks(source) {
  const override = `globalThis.Error = new Proxy(Error, { construct: (target, args, newTarget) =>
    args.length === 0 && newTarget === Error ? {} : Reflect.construct(target, args, newTarget) });`;
  const at = source.lastIndexOf("base64,") + "base64,".length;
  const map = JSON.parse(Buffer.from(source.slice(at), "base64"));
  // The first line is the SDK's own header. A line of its own would shift the source map.
  const script = source.slice(0, at).replace("\n", `\n${override.replace("\n", "")}`);
  const sources = map.sources.map((path) => path.replace(ROOT, ""));
  const lean = JSON.stringify({ ...map, sources, sourcesContent: undefined });
  return script + Buffer.from(lean).toString("base64");
}
