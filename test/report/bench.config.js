import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/report/*.bench.ts"], testTimeout: 600_000 },
});
