import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { Folder } from "../support/folder.ts";

const checkout = fileURLToPath(new URL("../..", import.meta.url));

test("pnpm adds the tarball with no word of ignored builds, and that copy sweeps a pnpm project", async () => {
  const project = new Folder({
    ".gitignore": "node_modules\n",
    "package.json": '{ "private": true, "type": "module", "dependencies": { "money": "file:vendor/money" } }',
    "vendor/money/package.json": '{ "name": "money", "version": "1.0.0" }',
    "vendor/money/index.js": "exports.cents = (price) => price * 100;",
    "parse.ts":
      'import { cents } from "money";\nexport default (page: { text: string }) => [{ id: 1, price: cents(+page.text) }];',
    "adapter.mjs": 'export default async (build) => (await build.import("./parse.ts")).default;',
    "page.txt": "12",
    "sweepgate.yaml":
      "timezone: UTC\nparser: { adapter: adapter.mjs, key: [id] }\nsources: [{ id: shop, files: page.txt }]",
  });
  const run = (program, ...words) => execa(program, words, { cwd: project.path, env: { CI: "true" }, all: true });
  const { stdout: name } = await execa(
    "npm",
    ["pack", "--ignore-scripts", "--silent", "--pack-destination", project.at("vendor")],
    { cwd: checkout },
  );
  const added = await run("pnpm", "add", "--save-dev", `./vendor/${name}`);
  expect(added.all).not.toMatch(/ignored build/i);
  await run("pnpm", "install", "--frozen-lockfile");

  project.commit("first");
  project.commit("second", { "parse.ts": project.read("parse.ts").replace("+page.text", "+page.text + 1") });
  const swept = await run("node_modules/.bin/sweepgate", "sweep", "--baseline", "HEAD~1", "--json").catch(
    (error) => error,
  );
  expect(JSON.parse(swept.stdout).groups, swept.all).toMatchObject([{ examples: [{ before: 1200, after: 1300 }] }]);
});

test("a parser is swept on the newest Python, with its changed lines measured", async () => {
  const project = new Folder({
    "sweepgate.yaml":
      'timezone: Asia/Seoul\nparser: { command: python3 -m sweepgate adapter.py, install: "", key: [id] }\n' +
      "sources: [{ id: shop, files: [{ path: page.txt, at: 2026-08-05 }] }]",
    "adapter.py": 'def setup(build): return build.import_module("shop").parse',
    "page.txt": "12",
  });
  const parser = (price) =>
    `import datetime, time\ndef parse(page):\n    day = datetime.datetime.now().date(), time.clock_gettime(time.CLOCK_REALTIME)\n    return [{"id": 1, "price": f"{${price}} {day[0]} {day[1]:.0f}"}]\n`;
  project.commit("first", { "shop.py": parser("page.text") });
  project.write({ "shop.py": parser("int(page.text) + 1") });
  const { groups, proof } = JSON.parse((await project.sweepgate(["sweep", "--json"])).stdout);
  expect(groups[0].examples[0].after).toBe(`13 2026-08-05 ${Date.parse("2026-08-05T00:00+09:00") / 1000}`);
  expect(proof.changedLines.run).toBe(1);
});
