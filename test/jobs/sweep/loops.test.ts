import { expect, test } from "vitest";
import { configWith, Project, parserWith, rows } from "../../support/project.ts";

test("a candidate that hangs on every page fails after three, also against a cached baseline", async () => {
  const project = new Project({ "sweepgate.yaml": configWith("", "timeout: 1s") });
  await project.addPages(Array.from({ length: 40 }, (_, id) => rows(id)));
  expect((await project.write({ "parse.mjs": parserWith("return [...rows];") }).sweep()).exitCode).toBe(0);

  const { exitCode, report } = await project.write({ "parse.mjs": parserWith("await new Promise(() => {});") }).sweep();
  expect(exitCode).toBe(2);
  expect(report.reasons.join()).toContain("The other 37 were not tried");
});
