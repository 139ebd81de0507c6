import { createRequire } from "node:module";
import { dirname, join } from "node:path";

// By the package's own name, so that it is found from the sources as from the build.
const require = createRequire(import.meta.url);
const MANIFEST = require.resolve("lumen-durable/package.json");

export const PACKAGE_ROOT: string = dirname(MANIFEST);

/** Bundled code does not run from where its source is, so it cannot find a file beside itself. */
export const builtFile = (path: string): string => join(PACKAGE_ROOT, "dist", path);

export const WORKFLOW_BUNDLE: string = builtFile("workflow-bundle.js");
export const FAILURE_CONVERTER: string = builtFile("worker/failure-converter.cjs");
export const VERSION: string = require(MANIFEST).version;
export const OLDEST_NODE: string = require(MANIFEST).engines.node.replace(">=", "");
