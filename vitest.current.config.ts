import { defineConfig } from "vitest/config";
import all from "./vitest.config.ts";

// What scripts/check-runtimes runs on the newest runtimes: what only they can show, and what leans most on their insides.
export default defineConfig({
  test: {
    ...all.test,
    include: ["test/current/*.check.ts", "test/cli/tutorial.test.ts", "test/runner/{isolation,trace}.test.ts"],
  },
});
