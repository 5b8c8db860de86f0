// What every command pays, however little it has to do. With --beside, another built checkout does the same.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { commitAll, Stage, seconds } from "../stage.mjs";

const repeats = 5;
const files = {
  "sweepgate.yaml": `timezone: UTC
parser: { repo: parser, adapter: adapter.mjs, key: [id] }
sources: [{ id: shop, files: [{ path: page.json, at: 2026-08-05 }] }]
`,
  "adapter.mjs": `export default async function (build) {
  const { parse } = await build.import("./parse.ts");
  return (page) => parse(page.text);
}`,
  "page.json": '[{ "id": 1, "name": "a" }]',
  "parser/package.json": '{ "type": "module" }',
  "parser/parse.ts": "export const parse = (text: string) => JSON.parse(text).map(({ id, name }) => ({ id, name }));",
};

const targets = [
  ["`sweepgate --help`", "help", "bareNode", 2.5],
  ["A sweep of one tiny page, in CPU", "tiny", "bareNode"],
  ["The same, against the other checkout", "tiny", "tinyBeside", 0.5],
];

export default async function openShape({ beside }) {
  const stage = await tinyStage();
  const other = beside && (await tinyStage(join(beside, "dist/cli/main.js")));
  const contenders = {
    bareNode: () => mean(() => seconds(() => execa(process.execPath, ["--eval", ""]))),
    help: () => mean(() => seconds(() => stage.sweepgate(["--help"]))),
    tiny: () => mean(() => sweepCpu(stage)),
    ...(other && { tinyBeside: () => mean(() => sweepCpu(other)) }),
  };
  const close = () => Promise.all([stage.close(), other?.close()]);
  return { title: `Fixed costs, each the mean of ${repeats} runs`, targets, contenders, close };
}

async function tinyStage(cli) {
  const stage = new Stage(cli);
  mkdirSync(stage.repo);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(stage.home, name), text);
  await commitAll(stage.repo);
  await sweepCpu(stage);
  return stage;
}

/** A new edit each time, and no outcome from the cache. The shell counts the CPU time of all that the sweep started. */
async function sweepCpu(stage) {
  await stage.edit("parse.ts", "({ id, name }));", `({ id, name: name + "${crypto.randomUUID()}" }));`);
  const launcher = ["bash", "-c", 'TIMEFORMAT="%U %S"; time "$@"', "bash"];
  const { stderr, exitCode } = await stage.sweepgate(["sweep", "--no-cache"], { launcher, reject: false });
  if (exitCode !== 2) throw new Error(`The sweep did not fail as it should: ${stderr}`);
  const [user, system] = stderr.split("\n").at(-1).split(" ");
  return Number(user) + Number(system);
}

async function mean(measure) {
  let total = 0;
  for (let run = 0; run < repeats; run++) total += await measure();
  return total / repeats;
}
