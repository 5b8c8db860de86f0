import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Project } from "../../support/project.ts";
import { baseline, laterPage, parser } from "./released-approval/files.ts";

// The CLI of commit 6be2ba4 wrote this file, with `accept --all` on a sweep from `baseline` to `parser()`. Never edit it.
const approval = readFileSync(new URL("released-approval/approval.yaml", import.meta.url), "utf8");
const openIn = ({ report }) =>
  report.groups.flatMap(({ standing, title, sources }) =>
    standing === "sideEffect" ? `${title}: ${sources[0].source}` : [],
  );

test("an approval that lists no pages still holds for what it reviewed, and for no more", async () => {
  const project = new Project(baseline).write({ "old.intents.yaml": approval });
  const sweepWith = (edits) => project.write({ "parse.mjs": parser(edits) }).sweep();
  await project.addPages([laterPage], { source: "north" });
  const reworded = await sweepWith({ ended: '"(ended"' });
  expect([openIn(reworded), reworded.report.intents]).toMatchObject([[], [{ matched: 8, later: 2 }]]);

  expect(openIn(await sweepWith({ price: "costs" }))).toEqual(["source redesigned: west"]);
  expect(openIn(await sweepWith({ ended: '(row.id === 9 ? "Tour" : "(ended)")' }))).toEqual(["status changed: north"]);
  await project.addPages([laterPage], { source: "south" });
  expect(openIn(await sweepWith({}))).toEqual(["status changed: south"]);
});
