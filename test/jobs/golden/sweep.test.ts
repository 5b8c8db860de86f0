import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openContext } from "../../../build/jobs/context.js";
import { compareGolden } from "../../../build/jobs/golden/compare.js";
import { scheduledGolden } from "../../../build/jobs/golden/eval.js";
import { resolveSpec } from "../../../build/jobs/parsing/builds.js";
import { withLocalExecutor } from "../../../build/jobs/parsing/executor.js";
import { Folder } from "../../support/folder.ts";
import { adapter, config, golden, parser, project } from "./project.ts";

const neverSoldOut = parser('record.status = "active";');
const withoutPoster = golden.replace(/ {2}- id: poster.*?sold_out }\n/s, "");
const repinned = golden.replace("{ status: sold_out }", "{ status: active }\n    repins: [{ reason: back in stock }]");

/** A daemon's folder, which holds no golden file and is not the parser's repository. */
function deployment(repo) {
  const folder = new Folder({ "sweepgate.yaml": config(`repo: ${repo.path}`), "adapter.mjs": adapter });
  return openContext(folder.at("sweepgate.yaml"), process.env);
}

async function compare(context, baseline, candidate, executor = undefined) {
  const builds = { baseline: await resolveSpec(context, baseline), candidate: await resolveSpec(context, candidate) };
  return withLocalExecutor(context, (local) => compareGolden(context, executor ?? local, builds));
}

test("a daemon judges each commit by its own golden file, and lets no change to it pass in silence", async () => {
  const repo = project();
  const baseline = repo.commit("baseline");
  const context = await deployment(repo);
  const candidate = (text) => repo.commit("candidate", { "parse.mjs": neverSoldOut, "golden/golden.yaml": text });

  const breaking = candidate(golden);
  const broken = await compare(context, baseline, breaking);
  expect(broken).toMatchObject({ total: 3, passed: { baseline: 3, candidate: 2 }, broken: ["poster"], notes: [] });
  const idle = { width: 1, run: () => Promise.reject(new Error("A repeated sweep must parse nothing.")) };
  expect(await compare(context, baseline, breaking, idle)).toEqual(broken);

  expect(await compare(context, baseline, candidate(repinned))).toMatchObject({
    broken: [],
    notes: ["The candidate relabels the golden case poster: back in stock."],
  });
  const deleted = await compare(context, baseline, candidate(withoutPoster));
  expect(deleted.broken).toEqual(["poster"]);
  expect(deleted.reasons[0]).toContain("`retired: REASON`");

  const unreadable = candidate("cases: [");
  await expect(compare(context, baseline, unreadable)).rejects.toThrow(`golden/golden.yaml of ${unreadable}`);
  expect((await compare(context, unreadable, breaking)).notes[0]).toContain("baseline's golden file cannot be read");

  candidate(golden);
  const oldReport = (day) => join(context.store.folder, `reports/eval-2020-01-${day}`);
  for (let day = 10; day < 24; day++) mkdirSync(oldReport(day), { recursive: true });
  expect(await withLocalExecutor(context, (executor) => scheduledGolden(context, executor))).toMatchObject({
    verdict: "fail",
    lines: ['poster: status: expected "sold_out", got "active"'],
  });
  expect([existsSync(oldReport(10)), existsSync(oldReport(11))]).toEqual([false, true]);
});

test("a sweep fails for a broken case that no snapshot shows, though neither commit holds the golden file", async () => {
  const folder = project({ ".gitignore": "golden\n", "in/a.txt": "1|Album|active" });
  const [baseline, candidate] = [folder.commit("old"), folder.commit("new", { "parse.mjs": neverSoldOut })];
  await folder.sweepgate(["import", "in/a.txt", "--source", "north"]);
  const { exitCode, stdout } = await folder.sweepgate(["sweep", "--baseline", baseline, "--candidate", candidate]);
  expect(stdout).toContain("The golden case poster passes on the baseline and fails on the candidate");
  expect(exitCode).toBe(2);

  folder.write({ golden: null });
  expect(await compare(await deployment(folder), baseline, candidate)).toBeNull();
});
