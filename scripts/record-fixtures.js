// Records the current format's fixtures anew. Give a new name once the last set has been released.
import { vitest } from "./checkout.js";

const set = process.argv[2] ?? "v1";
const scenarios = [
  "cli/run",
  "loop",
  "crash",
  "fleet/workers",
  "library/session",
  "batch",
  "guards",
  "replay",
  "conformance",
];
await vitest([...scenarios, "test/formats/home"], { RECORD_FIXTURES: set });
