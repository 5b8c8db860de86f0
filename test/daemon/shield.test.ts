import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { startDaemon } from "../support/daemon.ts";
import { Folder } from "../support/folder.ts";
import { page, parser, project } from "./project.ts";

test("a branch's parser, install step and sources module cannot read the store, or write what the daemon reads", async () => {
  const folder = new Folder();
  const look = `import fs from "node:fs";
    const tried = (work) => { try { return work() ?? "done"; } catch { return "refused"; } };
    export const look = () => [
      tried(() => fs.readdirSync("${folder.at("snapshots")}").length),
      tried(() => fs.writeFileSync("${folder.at("snapshots/planted")}", "")),
      tried(() => fs.writeFileSync("${folder.at(".git/planted")}", "")),
      fs.readdirSync("/proc").some((pid) => tried(() => fs.readFileSync(\`/proc/\${pid}/environ\`, "utf8")).includes("SWEEPGATE_TOKEN=")),
    ].join(" ");`;
  folder.commit("First", {
    "sweepgate.yaml":
      "timezone: UTC\nparser: { adapter: adapter.mjs, install: node install.mjs }\nsources: sources.mjs",
    "adapter.mjs": 'export default async (build) => (await build.import("./parse.mjs")).parse;',
    "sources.mjs": 'export default [{ id: "shop", files: ["page.json"] }];',
    "page.json": page(1),
    "install.mjs": "",
    "parse.mjs": "export const parse = () => [{ id: 1 }];",
    ".gitignore": "snapshots",
  });
  folder.git("checkout", "--quiet", "-b", "branch");
  folder.commit("Look around", {
    "look.mjs": look,
    "install.mjs": `import fs from "node:fs"; import { look } from "./look.mjs";
      fs.writeFileSync("installed.mjs", "export default " + JSON.stringify(look()));`,
    "sources.mjs": `import { look } from "./look.mjs";
      export default [{ id: "shop", files: ["page.json"], params: { listed: look() } }];`,
    "parse.mjs": `import installed from "./installed.mjs"; import { look } from "./look.mjs";
      export const parse = ({ params }) => [{ id: 1, seen: [look(), installed, params.listed] }];`,
  });
  folder.git("checkout", "--quiet", "main");

  const { report } = await (await startDaemon(folder)).sweep({ baseline: "main", candidate: "branch" });
  const seen = report.groups.flatMap(({ examples }) => examples).find(({ after }) => Array.isArray(after));
  expect(seen?.after, JSON.stringify(report.findings)).toEqual(Array(3).fill("0 refused refused false"));
  expect(["snapshots/planted", ".git/planted"].filter((name) => existsSync(folder.at(name)))).toEqual([]);
});

test("with no namespaces, running an unmerged branch takes the scope decide", async () => {
  const { repo, home } = project();
  repo.commit("Merged", { "parse.mjs": parser("// Merged") });
  repo.git("checkout", "--quiet", "-b", "branch");
  repo.commit("Not merged", { "parse.mjs": parser("// Not merged") });
  repo.git("checkout", "--quiet", "main");
  const { stdout } = await home.sweepgate(["tokens", "add", "ci", "--scope", "sweep"]);
  const ci = { authorization: `Bearer ${/[\w-]{32,}/.exec(stdout)[0]}` };
  const daemon = await startDaemon(home.refuseNamespaces());

  const statusOf = async (baseline, candidate, ...who) =>
    (await daemon.ask("/api/sweeps", { baseline, candidate }, ...who)).status;
  expect([await statusOf("v1", "branch", ci), await statusOf("branch", "main", ci)]).toEqual([403, 403]);
  expect([await statusOf("v1", "main", ci), await statusOf("v1", "branch")]).toEqual([202, 202]);
  const { status, body } = await daemon.ask("/api/operations/records-of-build", { build: "branch" }, ci);
  expect([status, JSON.stringify(body)]).toEqual([403, expect.stringContaining("branch is not merged")]);
  expect((await home.sweepgate(["doctor"])).stdout).toContain("This system gives no namespaces");
});
