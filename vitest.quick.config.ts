import { defineConfig } from "vitest/config";
import whole from "./vitest.config.ts";

/** The tests that call source files directly, and need no build, server or browser. */
export default defineConfig({
  test: {
    ...whole.test,
    include: [
      "test/{core,code,config,report}/**/*.test.ts",
      "test/docs.test.ts",
      "test/audit/rule.test.ts",
      "test/probe/planting.test.ts",
      "test/runner/{instrument,scheduler}.test.ts",
      "test/web/rules.test.ts",
    ],
    // Tests of properties and of scale ("20,000 records…") would take twice as long as all the rest.
    exclude: ["test/core/properties.test.ts"],
    testNamePattern: /^(?!.*\d,000 )/,
    globalSetup: "test/support/scratch.ts",
    isolate: false,
    maxWorkers: "100%",
  },
});
