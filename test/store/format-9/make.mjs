// Made project.tar.gz, with the CLI of commit 6be2ba4, whose store has format 9: node make.mjs PATH/dist/cli/main.js
// That file stands for what users have stored, so it is never made again.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

const top = mkdtempSync(join(tmpdir(), "release-"));
const project = join(top, "project");
const run = (program, ...words) =>
  execa(program, words, { cwd: project, env: { SWEEPGATE_CACHE: join(top, "cache"), USER: "test" }, reject: false });
const sweepgate = async (words) => (await run(process.execPath, resolve(process.argv[2]), ...words.split(" "))).stdout;
const git = (words) => run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...words.split(" "));
const write = (name, text) => writeFileSync(join(project, name), text);

mkdirSync(join(project, "pages"), { recursive: true });
write("sweepgate.yaml", "timezone: UTC\nparser: { adapter: adapter.mjs, key: [id] }\n");
write("adapter.mjs", 'export default async (build) => (await build.import("./parse.mjs")).default;\n');
await git("init --template= --initial-branch=main");
for (const [tag, factor] of [
  ["v1", 1],
  ["v2", 100],
  ["v3", 10],
]) {
  write(
    "parse.mjs",
    `export default (page) => JSON.parse(page.text).map((row) => ({ id: BigInt(row.id), price: row.price * ${factor} }));\n`,
  );
  await git("add .");
  await git(`commit --message ${tag}`);
  await git(`tag ${tag}`);
}
for (const day of [1, 2]) {
  write("pages/list.json", JSON.stringify([day, day + 1].map((n) => ({ id: `170000000000000008${n}`, price: n }))));
  await sweepgate(`import pages --source shop --at 2026-08-0${day} --base-url https://shop.example/`);
}
await sweepgate("sweep --baseline v1 --candidate v2");
await sweepgate("accept latest --all --reason Cents");
await sweepgate("promote latest");
write("failed.json", await sweepgate("sweep --baseline promoted --candidate v3 --json"));

const archive = fileURLToPath(new URL("project.tar.gz", import.meta.url));
await execa("tar", ["--owner=0", "--group=0", "--numeric-owner", "-czf", archive, "-C", project, "."]);
rmSync(top, { recursive: true });
