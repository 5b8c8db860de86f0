// Made project.tar.gz, with the CLI of release 0.1.0: node make.mjs PATH/dist/cli/main.js
// That file stands for what users have stored, so it is never made again. A later release gets a folder of its own.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { execa } from "execa";

const cli = resolve(process.argv[2]);
const top = mkdtempSync(join(tmpdir(), "release-"));
const [project, repo] = [join(top, "project"), join(top, "parser")];
// Git takes this address for `repo`, so the store holds no path of this machine. Later, nothing is there.
const repoUrl = "file:///example/parser.git";

const busySlack = createServer((_, response) => response.writeHead(503).end()).listen(0, "127.0.0.1");
await once(busySlack, "listening");
const env = {
  SWEEPGATE_CACHE: join(top, "cache"),
  SLACK_WEBHOOK_URL: `http://127.0.0.1:${busySlack.address().port}/`,
  GIT_CONFIG_COUNT: "1",
  GIT_CONFIG_KEY_0: `url.${repo}.insteadOf`,
  GIT_CONFIG_VALUE_0: repoUrl,
};

function write(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

async function sweepgate(exitCode, ...words) {
  const result = await execa(process.execPath, [cli, ...words], { cwd: project, env, reject: false });
  if (result.exitCode !== exitCode) throw new Error(`${words.join(" ")}: ${result.exitCode}\n${result.stderr}`);
  return result.stdout;
}

async function commit(tag, fields) {
  write(repo, {
    "parse.mjs": `export const parse = (text) => JSON.parse(text).map((row) => ({ ...row, ${fields} }));\n`,
  });
  const git = (...words) =>
    execa("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...words], { cwd: repo });
  await git("init", "--initial-branch=main");
  await git("add", "--all");
  await git("commit", "--message", tag);
  await git("tag", tag);
}

write(project, {
  "sweepgate.yaml": `timezone: Asia/Seoul\nparser:\n  repo: ${repoUrl}\n  adapter: adapter.mjs\n  key: [id]\n`,
  "adapter.mjs": `export default async function (build) {
  const { parse } = await build.import("./parse.mjs");
  return (page) => parse(page.text);
}
`,
});
await commit("v1", "price: row.price");
await commit("v2", "price: Number(row.price)");
await commit("v3", 'price: Number(row.price), currency: "KRW"');

// Each day's page is nearly the day before's, so it is stored as a delta.
for (const day of [1, 2, 3]) {
  const rows = Array.from({ length: 24 }, (_, index) => ({
    id: index + day,
    title: `앨범 ${createHash("sha256")
      .update(`${index + day}`)
      .digest("hex")}`,
    price: `${((index + day) * 7919) % 50_000}`,
  }));
  write(project, { [`pages/${day}/list.json`]: JSON.stringify(rows) });
  const at = `2026-08-0${day}T03:00:00+09:00`;
  await sweepgate(0, "import", `pages/${day}`, "--source", "shop", "--at", at, "--base-url", "https://shop.example/");
}

const first = JSON.parse(await sweepgate(2, "sweep", "--baseline", "v1", "--candidate", "v2", "--json"));
const accepted = JSON.parse(
  await sweepgate(0, "accept", first.id, first.groups[0].id, "--reason", "Prices are numbers", "--json"),
);
await sweepgate(0, "promote", first.id);
await sweepgate(2, "sweep", "--baseline", "promoted", "--candidate", "v3");
await sweepgate(0, "promote", "latest", "--override", "The shop needs the currency today");
await sweepgate(0, "snapshots", "export", "export.warc.gz");
busySlack.close();

write(project, {
  "printed/snapshots.jsonl": await sweepgate(0, "snapshots", "--json"),
  "printed/sweeps.jsonl": await sweepgate(0, "sweeps", "--json"),
  "printed/report.json": await sweepgate(0, "show", first.id, "--json"),
  "printed/group.jsonl": await sweepgate(0, "show", first.id, accepted.groups[0].id, "--json"),
});

// The only edit: traces name the adapter by its full path.
const db = new DatabaseSync(join(project, "snapshots/sweepgate.db"));
db.exec(`
  UPDATE runs SET trace = replace(trace, '${project}', '/example/project');
  UPDATE sweeps SET evidence = replace(evidence, '${project}', '/example/project');
  VACUUM`);
db.close();

const archive = fileURLToPath(new URL("project.tar.gz", import.meta.url));
await execa("tar", ["--owner=0", "--group=0", "--numeric-owner", "-czf", archive, "-C", project, "."]);
rmSync(top, { recursive: true });
