#!/usr/bin/env -S env MALLOC_MMAP_THRESHOLD_=131072 node
// Unless that is fixed before Node starts, glibc keeps the large blocks that a long run has freed.
// The second `env` is for pnpm, whose launcher takes the first word after `-S` for the program.
import { main } from "../dist/client/cli/main.js";

process.exitCode = await main(process.argv.slice(2));
