import { expect, test } from "vitest";
import { count, withCounters } from "../../src/runner/child/instrument.ts";

test("generated code that the patterns do not know is an error", () => {
  const { code, points } = count("/a.js", "run();");
  const marking = (text) => () => withCounters({ code: text, points }, () => [3, 7]);
  expect(marking(code)()).toContain("[3][7]=1");
  expect(marking(code.replace("var cov_", "const cov_"))).toThrow("header was not found");
  expect(marking(code.replace(/\+\+(cov_\w+\.s\[0\])/, "$1++"))).toThrow("not recognised");
});
