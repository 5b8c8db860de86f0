import { expect, test } from "vitest";
import { Project, parserWith, rows } from "../../support/project.ts";

const tolerant = (more) =>
  parserWith(
    `const names = readFileSync("names.txt", "utf8").split("\\n");\n  return rows.filter((row) => ${more}!names.includes(row.title));`,
    'import { readFileSync } from "node:fs";\nimport { execSync } from "node:child_process";',
  );

test.for([
  ["Git LFS", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"],
  ["git-crypt", "\0GITCRYPT\0abc"],
])("a parser that read only what %s commits earns no pass", async ([, stored]) => {
  const project = await new Project({ "parse.mjs": tolerant(""), "names.txt": stored }).addPages([rows(1, 2)]);
  const { report } = await project.write({ "parse.mjs": tolerant("row && ") }).sweep();
  expect(report).toMatchObject({
    verdict: "inconclusive",
    findings: [{ message: expect.stringContaining("names.txt") }],
  });
});

test("the proof does not say that the clock was set for a subprocess", async () => {
  const project = await new Project({ "parse.mjs": tolerant(""), "names.txt": "" }).addPages([rows(1, 2)]);
  const { stdout } = await project.write({ "parse.mjs": tolerant('execSync("true") && ') }).sweep();
  expect(stdout).toContain("The parser started a subprocess, which saw the real clock.");
});
