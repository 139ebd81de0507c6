// Reads one table in a process of its own, so that the peak memory is that of the reading.
import { readTable } from "../../build/client/tables/read.js";
import { peakResidentMb } from "./machine.js";

const start = performance.now();
const outcome = await readTable(process.argv[2], ["c0"]).then(
  ({ rows }) => `${rows.length} rows, ending in ${rows.at(-1).cells}`,
  (error) => error.message,
);
const seconds = (performance.now() - start) / 1000;
console.log(JSON.stringify({ outcome, seconds, mb: peakResidentMb(process.pid) }));
