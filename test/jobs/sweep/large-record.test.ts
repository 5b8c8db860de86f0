import { expect, test } from "vitest";
import { configWith, Project, parserWith, rows } from "../../support/project.ts";

const smallHeap = { NODE_OPTIONS: "--max-old-space-size=256" };
const refusal = { exitCode: 1, stderr: expect.stringMatching(/too large for Node's heap.*--max-old-space-size/) };

async function projectWith(megabytes) {
  const parser = (end) => parserWith(`return [{ id: 1, text: "ab ".repeat(${megabytes}e6 / 3) + "${end}" }];`);
  const files = { "sweepgate.yaml": configWith("whatIf: { moments: 0, variations: 0 }"), "parse.mjs": parser("x") };
  return (await new Project(files).addPages([rows(1)])).write({ "parse.mjs": parser("y") });
}

const accept = (project) => project.sweepgate(["accept", "latest", "--all", "--reason", "Wanted"], smallHeap);

test("in a heap of 256 MB, a record just under the limit is swept and accepted", async () => {
  const project = await projectWith(9);
  expect((await project.sweepgate(["sweep"], smallHeap)).exitCode).toBe(2);
  expect((await accept(project)).exitCode).toBe(0);
});

test("a larger one is refused with the way out, which works, and so is an accept of it", async () => {
  const project = await projectWith(12);
  expect(await project.sweepgate(["sweep"], smallHeap)).toMatchObject(refusal);
  expect((await project.sweepgate(["sweep"], { NODE_OPTIONS: "--max-old-space-size=4096" })).exitCode).toBe(2);
  expect(await accept(project)).toMatchObject(refusal);
});
