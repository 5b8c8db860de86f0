import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openContext } from "../../../src/jobs/context.ts";
import { readExport } from "../../../src/jobs/snapshots/exported-pages.ts";
import { importPaths } from "../../../src/jobs/snapshots/import.ts";
import { reportToGitHub } from "../../../src/jobs/sweep/github.ts";
import { renderAnnotations, withoutWorkflowCommands } from "../../../src/report/github.ts";
import { exportSnapshots } from "../../support/export.ts";
import { Folder } from "../../support/folder.ts";

/** The lines that the Actions runner would obey. */
const commandsIn = (log) => log.split(/\r\n|\r|\n/).filter((line) => /^\s*::|##\[/.test(line));

const config = "{ timezone: UTC, parser: { adapter: a.mjs, key: id } }";
const parser = (title, more = "") => `export function parse(page) {
  return JSON.parse(page.text).map(({ id, title }) => {${more}
    return { id, title: ${title} };
  });
}`;

/** A server's store with one page, and its export. */
async function exported(items) {
  const server = new Folder({ "sweepgate.yaml": config, "list.json": JSON.stringify(items) });
  const context = await openContext(server.at("sweepgate.yaml"), process.env);
  await importPaths(context, { paths: [server.at("list.json")], source: "shop" });
  await exportSnapshots(context, {}, server.at("pages.warc.gz"));
  return { server, context, warc: server.at("pages.warc.gz") };
}

test("a pull request is swept against its merge base, over the server's pages", async () => {
  const title = " 100% ##[error]forged\n::error::forged";
  const { warc } = await exported([
    { id: 1, title },
    { id: 2, title: "plain" },
  ]);
  const origin = new Folder();
  const base = origin.commit("Scrape", {
    "app/sweepgate.yaml": config,
    "app/a.mjs": 'export default async (build) => (await build.import("./parse.mjs")).parse;',
    "app/parse.mjs": parser("title"),
  });
  origin.git("checkout", "--quiet", "-b", "trim");
  origin.commit("Trim", {
    "app/parse.mjs": parser("title.trim()", "\n    if (page.text.length < 0)\n      return null;"),
  });
  origin.git("checkout", "--quiet", "main");
  origin.commit("Meanwhile", { "app/parse.mjs": parser("title.toUpperCase()") });

  const runner = new Folder();
  const temp = new Folder({ "summary.md": "An earlier tool's summary" });
  runner.git("clone", "--quiet", "--depth=1", "--branch=trim", `file://${origin.path}`, ".");
  const env = {
    GITHUB_ACTIONS: "true",
    GITHUB_BASE_REF: "main",
    GITHUB_WORKSPACE: runner.path,
    GITHUB_STEP_SUMMARY: temp.at("summary.md"),
  };
  const run = (...words) => runner.sweepgate(["--config", "app/sweepgate.yaml", ...words], env);

  const shallow = await run("sweep", "--snapshots", warc);
  expect(shallow).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("fetch-depth: 0") });
  runner.git("fetch", "--quiet", "--unshallow", "origin", "+refs/heads/*:refs/remotes/origin/*");

  const { exitCode, stdout, stderr } = await run("sweep", "--snapshots", warc, "--json");
  const report = JSON.parse(stdout);
  expect(exitCode).toBe(2);
  expect(report).toMatchObject({ baseline: { commit: base }, partial: false, counts: { sideEffects: 1 } });
  expect(report.groups[0].examples[0].before).toBe(title);
  expect(commandsIn(stdout)).toEqual([]);
  expect(commandsIn(stderr)).toEqual([
    expect.stringMatching(/^::error title=Sweepgate%3A FAIL::1 of 2 records changed/),
    expect.stringMatching(
      /^::error file=app\/parse.mjs,line=\d,title=Side effect%3A title .*%0A- title: " 100%25 \\u0023#/,
    ),
    expect.stringMatching(/^::warning file=app\/parse.mjs,line=4,title=Changed line never ran::/),
  ]);
  expect(temp.read("summary.md")).toMatch(/^An earlier tool's summary\n## Sweepgate: FAIL/);

  const shown = await run("show", "latest", report.groups[0].id);
  expect(shown.stdout).toContain("forged");
  expect(commandsIn(shown.stdout)).toEqual([]);
  expect((await run("accept", "latest", "--all", "--reason", "Trim")).exitCode).toBe(0);
  expect(runner.git("status", "--short", "--untracked-files")).toMatch(/app\/intents\/[\d-]+trim-\w+\.intents\.yaml/);
});

test("an export that leaves out stored snapshots makes a sweep partial, and a bad one is refused", async () => {
  const { server, context, warc } = await exported([{ id: 1 }]);
  expect(await readExport(context, warc)).toMatchObject({ limitedBy: [], captures: [{ source: "shop" }] });
  server.write({ "list.json": "[2]" });
  await importPaths(context, { paths: [server.at("list.json")], source: "shop" });
  expect(await readExport(context, warc)).toMatchObject({ snapshots: [{}], limitedBy: [`--snapshots ${warc}`] });

  const foreign = "WARC/1.1\r\nWARC-Type: warcinfo\r\nContent-Length: 0\r\n\r\n\r\n\r\n";
  server.write({ "cut.warc.gz": readFileSync(warc).subarray(0, -150), "other.warc": foreign });
  await expect(readExport(context, server.at("cut.warc.gz"))).rejects.toThrow("cut short");
  await expect(readExport(context, server.at("other.warc"))).rejects.toThrow("sweepgate import");
  await expect(readExport(context, server.at("list.json"))).rejects.toThrow("sweepgate import");
  await expect(readExport(context, server.at("none.warc"))).rejects.toThrow("Check the path");
});

test("no text becomes a workflow command, and JSON keeps its value", () => {
  const piece = fc.constantFrom("#", "##[", "[", ":", "::", "\n", "\r", " ", "\u00a0", "\\", "error]", "a");
  const property = fc.property(fc.string({ unit: piece }), (text) => {
    expect(commandsIn(withoutWorkflowCommands(text))).toEqual([]);
    expect(JSON.parse(withoutWorkflowCommands(JSON.stringify({ [text]: [text] }, null, 2)))).toEqual({
      [text]: [text],
    });
  });
  fc.assert(property, { seed: 9, numRuns: 1000 });
});

test("annotations stay within GitHub's ten of a level, and count the rest", () => {
  const notRun = Array.from({ length: 30 }, (_, n) => ({ file: "a,b.js", line: n + 1, side: "candidate" }));
  const report = {
    verdict: "pass",
    headline: "Fine.",
    reasons: [],
    groups: [],
    gaps: [],
    proof: { changedLines: { notRun } },
  };
  const lines = renderAnnotations(report, (file, line) => ({ file, line }));
  expect(lines).toHaveLength(10);
  expect(lines[0]).toBe("::notice title=Sweepgate%3A PASS::Fine.");
  expect(lines[1]).toContain("file=a%2Cb.js,line=1,");
  expect(lines[9]).toContain("And 22 others");
});

test("an annotation counts its line in the pull request's head, not in the merge that Actions checks out", async () => {
  const lines = (...names) => ({ "parse.mjs": `${names.join("\n")}\n` });
  const runner = new Folder();
  runner.commit("First", lines(..."abcdefgh"));
  runner.git("switch", "--quiet", "--create", "fix");
  const head = runner.commit("Fix", lines(..."abcdef", "fixed", ..."gh"));
  runner.git("switch", "--quiet", "main");
  runner.commit("Meanwhile", lines("new", "newer", "newest", ..."abdefgh", "last"));
  runner.git("merge", "--quiet", "--no-edit", "fix");
  const env = {
    GITHUB_ACTIONS: "true",
    GITHUB_REF: "refs/pull/7/merge",
    GITHUB_SHA: runner.git("rev-parse", "HEAD"),
    GITHUB_WORKSPACE: runner.path,
  };
  const annotated = (candidate, line) => {
    const proof = { changedLines: { notRun: [{ file: "parse.mjs", line, side: "candidate" }] } };
    return reportToGitHub(env, runner.path, {
      verdict: "pass",
      headline: "",
      reasons: [],
      groups: [],
      gaps: [],
      candidate,
      proof,
    });
  };
  expect(await annotated({}, 9)).toContain("file=parse.mjs,line=7,");
  expect(await annotated({ commit: head }, 7)).toContain("file=parse.mjs,line=7,");
});
