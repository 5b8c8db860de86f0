import { expect, test } from "vitest";
import { rolesOf } from "../../src/builds/roles.ts";

function roleOf(path, parser) {
  const context = {
    parser: { repo: "/app", adapter: "/app/check/adapter.mjs", ...parser },
    notParser: ["/app/truth", "/app/pages/*.json", "/app"],
  };
  const { code, data } = rolesOf([path, "golden/golden.yaml"], context);
  return (code.includes(path) && "code") || (data.includes(path) && "data") || "neither";
}

test.each([
  [
    {},
    "code",
    "src/a.ts view.tsx sites/shop.com/shop.com.config.js ../lib/a.cjs product-spec.ts shop.com.cy.js src/latest/a.js",
  ],
  [{}, "data", "rates.json src/words.csv src/a.txt tsconfig.json package.json yarn.lock .babelrc node_modules/a/a.js"],
  [{}, "neither", "a.test.ts test/a.js src/__tests__/a.js a.d.ts vitest.config.ts .eslintrc.js check/adapter.mjs a.py"],
  [{}, "neither", "sweepgate.sources.mjs sweepgate.adapter.ts"],
  [{}, "neither", "README.md docs/a.json a.html a.intents.yaml sweepgate.yaml .github/workflows/a.yml test/a.json"],
  [{}, "neither", "golden/pages/a.json truth/a.json pages/a.json sites/a/__data__/a.json Dockerfile LICENSE"],
  [{ command: "python3 a.py" }, "code", "a.py shops/a.rb a.js"],
  [{ command: "python3 a.py" }, "neither", "test_a.py tests/a.py conftest.py sweepgate.py"],
  [{ include: ["./src/", "spec/**", "!src/cli/**"] }, "code", "src/a.ts src/a.py spec/a.js"],
  [{ include: ["./src/", "spec/**", "!src/cli/**"] }, "neither", "a.js src/cli/a.ts src/a.test.ts src/a.d.ts src/a.md"],
  [{ include: ["src/**"] }, "data", "src/a.json rates.json"],
  [{ include: ["../lib/**"] }, "code", "../lib/a.js"],
])("with %j, %s: %s", (parser, role, paths) => {
  for (const path of paths.split(" ")) expect(roleOf(path, parser), path).toBe(role);
});
