// The example as it is: 64 simulated shops on six platforms, and a fix to code that every page runs.
import { copyFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { writeVersion } from "../../examples/kpop-shops/simulator/index.mjs";
import { timeThroughDaemon } from "../service.mjs";
import { checkout, openStage, seconds } from "../stage.mjs";

/** The V8 settings of Sweepgate's own processes, which the floor gets too. */
const tuned = ["--single-threaded-gc", "--max-old-space-size=512", "--max-semi-space-size=64"];
const against = (candidate) => ["--baseline", "v1", "--candidate", candidate];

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

export default async function openShape(_flags, isChosen) {
  const stage = await openStage({ pageBytes: 150_000, shops: 64 });
  const pageCount = stage.served.shops.flatMap((shop) => shop.pages).length;
  await setUp(stage, isChosen("vitest"));
  const title = `${pageCount} simulated pages of 64 shops`;
  return { title, targets, contenders: contendersOn(stage, pageCount), close: () => stage.close() };
}

/** Those that are compared stand close together. Each sweep starts from the cache that those before it left. */
function contendersOn(stage, pageCount) {
  let failed;
  const fromCold = (work) => {
    stage.reset();
    return work();
  };
  return {
    daemon: () => fromCold(() => timeThroughDaemon(stage, against("v3"))),
    cold: () => fromCold(() => seconds(() => stage.verdict("pass", ["sweep", ...against("v3")]))),
    floor: () => seconds(() => plain(stage, availableParallelism(), tuned)),
    candidate: () =>
      seconds(async () => {
        failed = await stage.verdict("fail", ["sweep", ...against("v2")]);
      }),
    vitest: () => seconds(() => vitest(stage)),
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
        if (added !== stage.served.shops.length)
          throw new Error(`The capture added ${added} snapshots, not one a shop.`);
      });
    },
    naive: () => seconds(() => plain(stage, 1, [])),
    oneProcess: () => seconds(() => plain(stage, 1, tuned)),
    oneWorker: () => fromCold(() => timeThroughDaemon(stage, against("v3"), 1)),
    twoWorkers: () => fromCold(() => timeThroughDaemon(stage, against("v3"), 2)),
  };
}

function plain(stage, shares, nodeFlags) {
  const script = ["--import", "tsx", join(checkout, "bench/contenders/plain.mjs"), stage.home];
  const options = { cwd: checkout, env: { TZ: "Asia/Seoul" } };
  const one = (_, share) => execa(process.execPath, [...nodeFlags, ...script, `${share}`, `${shares}`], options);
  return Promise.all(Array.from({ length: shares }, one));
}

function vitest(stage, ...words) {
  return execa(join(checkout, "node_modules/.bin/vitest"), ["run", ...words], {
    cwd: join(stage.home, "plain"),
    env: { TZ: "Asia/Seoul" },
  });
}

/** Installs the builds and writes vitest's snapshots, none of which is timed. */
async function setUp(stage, withVitest) {
  const folder = join(stage.home, "plain");
  stage.remember();
  stage.writePages();
  for (const version of ["v1", "v3"]) writeVersion(join(folder, version), version);
  symlinkSync(join(checkout, "node_modules"), join(folder, "node_modules"));
  copyFileSync(join(checkout, "bench/contenders/snapshots.check.mjs"), join(folder, "snapshots.test.mjs"));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  if (withVitest) await vitest(stage, "--update");
  const oneShop = ["--source", stage.served.sources[0].id];
  for (const version of ["v2", "v3"])
    await stage.sweepgate(["sweep", ...against(version), ...oneShop], { reject: false });
}
