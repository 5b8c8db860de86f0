// Made project.tar.gz, with the CLI of commit 6be2ba4, whose store has format 9: node make.mjs PATH/dist/cli/main.js
// That file stands for what users have stored, so it is never made again. Its shop is simulated.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

const top = mkdtempSync(join(tmpdir(), "release-"));
const project = join(top, "project");
const env = { SWEEPGATE_CACHE: join(top, "cache"), USER: "test" };
const run = (program, ...words) => execa(program, words, { cwd: project, env, reject: false });
const git = (words) => run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...words.split(" "));
const write = (name, text) => writeFileSync(join(project, name), text);
// A sweep notes its machine's name.
const anonymous = `data:text/javascript,import os from "os"; import m from "module"; os.hostname = () => "server"; m.syncBuiltinESMExports()`;
async function sweepgate(words, expected = 0) {
  const all = ["--import", anonymous, resolve(process.argv[2]), ...words.split(" ")];
  const { stdout, stderr, exitCode } = await run(process.execPath, ...all);
  assert.equal(exitCode, expected, `${words}: ${stdout}${stderr}`);
  return stdout;
}

let items = [];
const shop = createServer((_, response) =>
  response.setHeader("content-type", "application/json").end(JSON.stringify(items)),
);
await once(shop.listen(0, "127.0.0.1"), "listening");
async function capture(first, priceOf = (id) => id) {
  items = Array.from({ length: 8 }, (_, index) => ({ id: first + index, price: priceOf(first + index) }));
  await sweepgate("capture");
}

mkdirSync(join(project, "printed"), { recursive: true });
write(".gitignore", "printed\n");
write(
  "sweepgate.yaml",
  `timezone: UTC
parser: { adapter: adapter.mjs, key: [id] }
expect: { properties: { price: { minimum: 1 } } }
sources: [{ id: shop, url: "http://127.0.0.1:${shop.address().port}/", delay: 0s, robots: false }]
`,
);
write("adapter.mjs", 'export default async (build) => (await build.import("./parse.mjs")).default;\n');
await git("init --template= --initial-branch=main");
for (const [tag, factor] of Object.entries({ v1: 1, v2: 100, v3: 1000 })) {
  write(
    "parse.mjs",
    `export default (page) => JSON.parse(page.text).map((row) => ({ ...row, price: row.price * ${factor} }));\n`,
  );
  await git("add .");
  await git(`commit --message ${tag}`);
  await git(`tag ${tag}`);
}

for (const first of [1, 2, 3]) await capture(first);
await sweepgate("sweep --baseline v1 --candidate v2", 2);
await sweepgate("accept latest --all --reason Cents");
await sweepgate("promote latest");
await sweepgate("sweep --baseline promoted --candidate v3", 2);
await sweepgate("accept latest --all --reason Mills");
await sweepgate("promote latest");
await sweepgate("rollback --reason Mistake");
write("printed/token.txt", await sweepgate("tokens add reader --scope read"));
write("printed/revoked.txt", await sweepgate("tokens add former --scope decide"));
await sweepgate("tokens revoke former");
await sweepgate("drift");
await capture(4, () => 0);
write("printed/drift.json", await sweepgate("drift --json", 2));
shop.close();

for (const name of ["snapshots", "sweeps", "releases", "tokens"])
  write(`printed/${name}.jsonl`, await sweepgate(`${name} --json`));
for (const number of [1, 2, 3]) write(`printed/patch-${number}.jsonl`, await sweepgate(`releases patch ${number}`));

const archive = fileURLToPath(new URL("project.tar.gz", import.meta.url));
const leftOut = "--exclude=sweepgate.db.reserve";
await execa("tar", ["--owner=0", "--group=0", "--numeric-owner", leftOut, "-czf", archive, "-C", project, "."]);
rmSync(top, { recursive: true });
