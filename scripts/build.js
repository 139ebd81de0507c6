// Compiles the sources, and bundles the workflows so that no worker has to at its start.
import { execFileSync } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { BUILD_STAMP, ROOT, sourceDigest } from "./checkout.js";

const dist = join(ROOT, "dist");
const digest = sourceDigest();
for (const path of [BUILD_STAMP, dist]) rmSync(path, { recursive: true, force: true });
execFileSync(process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc"), "-p", ROOT], {
  stdio: ["ignore", process.stderr, process.stderr],
});
cpSync(join(ROOT, "client/report/styles"), join(dist, "client/report/styles"), { recursive: true });

const { code } = await bundleWorkflowCode({
  workflowsPath: join(dist, "workflows/index.js"),
  workflowInterceptorModules: [join(dist, "worker/telemetry/in-workflow.js")],
  logger: new DefaultLogger("WARN"),
});
writeFileSync(join(dist, "workflow-bundle.js"), code);
writeFileSync(BUILD_STAMP, digest);
