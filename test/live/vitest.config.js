import { defineConfig } from "vitest/config";
import offline from "../../vitest.config.js";

export default defineConfig({
  test: {
    ...offline.test,
    include: ["test/live/*.live.ts"],
    testTimeout: 600_000,
    reporters: ["verbose"],
  },
});
