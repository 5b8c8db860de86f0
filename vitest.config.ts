import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/support/build.ts", "test/support/scratch.ts"],
    // Tests wait on conditions. These limits only end one that hangs.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    teardownTimeout: 240_000,
    expect: { poll: { timeout: 120_000, interval: 100 } },
    // A test often waits for a time limit or a schedule, and its core would stand idle.
    maxWorkers: availableParallelism() + 1,
  },
});
