import { defineConfig } from "vitest/config";

// A cold compile takes seconds, and many tests start with one.
export default defineConfig({ test: { include: ["test/**/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000 } });
