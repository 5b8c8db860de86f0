// Times sweeps against plain scripts and vitest, all interleaved in one run, and prints medians and ratios.
// Usage: npm run bench -- [--rounds 3] [--only cold,floor] [--shops 64]
import { copyFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { writeVersion } from "../examples/kpop-shops/simulator/index.mjs";
import { timeThroughDaemon } from "./service.mjs";
import { checkout, openStage, seconds } from "./stage.mjs";

const text = { type: "string" };
const { values: flags } = parseArgs({ options: { rounds: text, only: text, shops: text } });
const cores = availableParallelism();
const against = (candidate) => ["--baseline", "v1", "--candidate", candidate];
const stage = await openStage({ pageBytes: 150_000, shops: Number(flags.shops ?? 64) });
const pageCount = stage.served.shops.flatMap((shop) => shop.pages).length;
const plainFolder = join(stage.home, "plain");

/** The V8 settings of Sweepgate's own processes, which the floor gets too. */
const tuned = ["--max-old-space-size=512", "--max-semi-space-size=64"];

function plain(shares, nodeFlags) {
  const script = ["--import", "tsx", join(checkout, "bench/contenders/plain.mjs"), stage.home];
  const options = { cwd: checkout, env: { TZ: "Asia/Seoul" } };
  const one = (_, share) => execa(process.execPath, [...nodeFlags, ...script, `${share}`, `${shares}`], options);
  return Promise.all(Array.from({ length: shares }, one));
}

function vitest(...words) {
  return execa(join(checkout, "node_modules/.bin/vitest"), ["run", ...words], {
    cwd: plainFolder,
    env: { TZ: "Asia/Seoul" },
  });
}

async function fromCold(work) {
  stage.reset();
  return work();
}

let failed;

/** Those that are compared stand close together. Each sweep starts from the cache that those before it left. */
const contenders = {
  daemon: () => fromCold(() => timeThroughDaemon(stage, against("v3"))),
  cold: () => fromCold(() => seconds(() => stage.verdict("pass", ["sweep", ...against("v3")]))),
  floor: () => seconds(() => plain(cores, tuned)),
  candidate: () =>
    seconds(async () => {
      failed = await stage.verdict("fail", ["sweep", ...against("v2")]);
    }),
  vitest: () => seconds(() => vitest()),
  again: () => seconds(() => stage.verdict("pass", ["sweep", ...against("v3")])),
  accept() {
    const file = join(stage.home, "accepted.yaml");
    rmSync(file, { force: true });
    return seconds(() =>
      stage.verdict("fail", ["accept", failed.id, failed.groups[0].id, "--reason", "r", "--intents", file]),
    );
  },
  async affected(round) {
    await stage.edit("src/platforms/godomall.ts", '.item_name").text()', `.item_name").text() + "${round}"`);
    return seconds(() => stage.verdict("fail", ["sweep", "--affected", "--baseline", "v3"]));
  },
  async fresh() {
    stage.served.update({ day: 1 });
    await stage.capture({ maxPages: 1 });
    return seconds(async () => {
      const { snapshots } = await stage.verdict(["pass", "fail"], ["sweep", ...against("v3")]);
      const added = snapshots.planned - pageCount;
      if (added !== stage.served.shops.length) throw new Error(`The capture added ${added} snapshots, not one a shop.`);
    });
  },
  naive: () => seconds(() => plain(1, [])),
  oneProcess: () => seconds(() => plain(1, tuned)),
  oneWorker: () => fromCold(() => timeThroughDaemon(stage, against("v3"), 1)),
  twoWorkers: () => fromCold(() => timeThroughDaemon(stage, against("v3"), 2)),
};

/** Work, the contender that does it, the one that it is held against, and the highest ratio that meets the target. */
const targets = [
  ["Cold sweep, dependencies installed", "cold", "floor", 1.15],
  ["New candidate, baseline cached", "candidate", "floor", 0.6],
  ["New candidate, baseline cached", "candidate", "vitest", 1],
  ["The same sweep again", "again", "naive", 0.05],
  ["accept", "accept", "naive", 0.05],
  ["A new snapshot of each shop", "fresh", "naive", 0.12],
  ["--affected, a twelfth of the pages", "affected", "naive", 0.08],
  ["Through the daemon and BullMQ", "daemon", "cold", 1.15],
  ["Two one-process workers", "twoWorkers", "oneWorker", 1 / 1.6],
  ["The floor's own scaling", "floor", "oneProcess"],
];

try {
  const chosen = Object.keys(contenders).filter((name) => flags.only?.split(",").includes(name) ?? true);
  await setUp(chosen);
  const times = Object.fromEntries(chosen.map((name) => [name, []]));
  for (let round = 1; round <= Number(flags.rounds ?? 3); round++) {
    for (const name of chosen) {
      times[name].push(await contenders[name](round));
      console.error(`round ${round}  ${name}  ${times[name].at(-1).toFixed(2)} s`);
    }
  }
  report(times);
} finally {
  await stage.close();
}

/** Installs the builds and writes vitest's snapshots, none of which is timed. */
async function setUp(chosen) {
  stage.remember();
  stage.writePages();
  for (const version of ["v1", "v3"]) writeVersion(join(plainFolder, version), version);
  symlinkSync(join(checkout, "node_modules"), join(plainFolder, "node_modules"));
  copyFileSync(join(checkout, "bench/contenders/snapshots.check.mjs"), join(plainFolder, "snapshots.test.mjs"));
  writeFileSync(join(plainFolder, "package.json"), '{ "type": "module" }');
  if (chosen.includes("vitest")) await vitest("--update");
  const oneShop = ["--source", stage.served.sources[0].id];
  for (const version of ["v2", "v3"])
    await stage.sweepgate(["sweep", ...against(version), ...oneShop], { reject: false });
}

function report(times) {
  const middleOf = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
  const median = (name) => middleOf(times[name]);
  console.log(`${pageCount} simulated pages; ${cores} cores of ${cpus()[0].model}; Node ${process.version}\n`);
  console.log("| Work | Median | Against | Ratio | Range | Target | |\n|---|---|---|---|---|---|---|");
  for (const [work, name, other, most] of targets.filter(([, name, other]) => times[name] && times[other])) {
    // A shared machine's speed drifts, so each ratio is taken within a round.
    const ratios = times[name].map((time, round) => time / times[other][round]);
    const ratio = middleOf(ratios);
    const range = `${Math.min(...ratios).toFixed(3)} to ${Math.max(...ratios).toFixed(3)}`;
    const verdict = most ? [most.toFixed(3), ratio <= most ? "met" : "missed"] : ["", ""];
    const cells = [
      work,
      `${median(name).toFixed(1)} s`,
      `${other}, ${median(other).toFixed(1)} s`,
      ratio.toFixed(3),
      range,
    ];
    console.log(`| ${[...cells, ...verdict].join(" | ")} |`);
  }
}
