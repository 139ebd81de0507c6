import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../worker/package.js";

const FILES = ["index", "agent", "replier", "run-handle", "verifiers", "runs/types", "batch/types"]
  .map((name) => `client/${name}`)
  .concat("worker/shared-worker", "workflows/browser-task", "workflows/contract/error");

/** The lines of the built declarations that users' programs compile against. */
export function declarationsOf() {
  return FILES.flatMap((file) => {
    const text = readFileSync(join(PACKAGE_ROOT, "dist", `${file}.d.ts`), "utf8").replace(
      /\/\*\*[^]*?\*\//g,
      "",
    );
    const lines = text.split("\n").map((line) => line.trim().replace(/ from ".*";$/, ""));
    return [...new Set(lines)]
      .filter((line) => /\w/.test(line) && !/^(import|private) /.test(line))
      .map((line) => `declared ${file}: ${line}`);
  });
}
