// Drift's rules over 90 days of 64 simulated shops, on the simulator's records: no page is rendered and no parser runs.
// Usage: node bench/drift/records.mjs [--days 90] [--shops 64] [--verbose] SEED...
import { parseArgs } from "node:util";
import { groupBy } from "../../build/core/model/collections.js";
import { breakages, simulateDays } from "../../examples/kpop-shops/simulator/index.mjs";
import { randomFor } from "../../examples/kpop-shops/simulator/random.mjs";
import { flipsIn, now, recordsOf, Watcher } from "./watcher.mjs";

const { values: flags, positionals: seeds } = parseArgs({
  allowPositionals: true,
  options: {
    days: { type: "string", default: "90" },
    shops: { type: "string", default: "64" },
    verbose: { type: "boolean" },
  },
});
const [days, shops] = [Number(flags.days), Number(flags.shops)];
const tinySize = 8;
const trials = [];
const falseAlerts = [];

const ofStock = ["allSoldOut", "noneSoldOut"];
// A fifth of the items that sell out is a rush, and a page is repeated whole or not at all.
const ofValues = Object.keys(breakages).filter((kind) => !ofStock.includes(kind) && kind !== "samePageAgain");
const reaches = { whole: "all items of one shop", fifth: "a fifth of its items", platform: "every shop of a platform" };

for (const seed of seeds) {
  const watched = simulateDays({ now, seed, shops, life: true }).map((life, number) => {
    // Each kind strikes each shop once, on a day of its own, and is gone the next.
    const random = randomFor(seed, number, "breakages");
    const strike = (reach) => (kind) => ({ kind, reach, day: random.between(1, days - 1) });
    const strikes = [...Object.keys(breakages).map(strike("whole")), ...ofValues.map(strike("fifth"))];
    return { life, random, strikes, watcher: new Watcher(["id"]) };
  });
  for (let day = 0; day < days; day++) {
    const today = watched.map((each) => {
      const shopWith = each.life.next().value;
      const shop = shopWith();
      return { ...each, shopWith, shop, place: `seed ${seed}, day ${day}, ${shop.id}` };
    });
    for (const one of today) {
      for (const { kind, reach } of one.strikes.filter((strike) => strike.day === day))
        tryOut(kind, reach, one, one.shopWith(kind, reach === "fifth" ? aFifthOf(one) : undefined));
    }
    for (const [platform, siblings] of groupBy(today, ({ shop }) => shop.platform)) {
      for (const kind of ofStock.filter((kind) => randomFor(seed, platform, kind).between(1, days - 1) === day)) {
        const flips = siblings.flatMap(({ shop, shopWith, watcher }) =>
          flipsIn(shop.id, watcher.signsOf(shopWith(kind))),
        );
        for (const one of siblings) tryOut(kind, "platform", one, one.shopWith(kind), flips);
      }
    }
    const flips = today.flatMap(({ shop, watcher }) => flipsIn(shop.id, watcher.signsOf(shop)));
    for (const { shop, watcher, place } of today) {
      const signs = watcher.capture(shop, flips);
      if (signs.length > 0) falseAlerts.push(`${place}: ${signs.map(({ sentence }) => sentence).join(" ")}`);
    }
  }
}

/** Rounded to the nearest whole item, and at least one. */
function aFifthOf({ shop, random }) {
  const size = recordsOf(shop).flat().length;
  const places = new Set();
  while (places.size < Math.max(1, Math.round(size / 5))) places.add(random.between(0, size - 1));
  return (place) => places.has(place);
}

/** A breakage that leaves every record as it was, as when no item has a date, is none. */
function tryOut(kind, reach, { shop, watcher, place }, broken, flips) {
  const [right, wrong] = [shop, broken].map((each) => recordsOf(each).flat());
  const harmed = right.filter((record, index) => JSON.stringify(record) !== JSON.stringify(wrong[index])).length;
  if (harmed === 0) return;
  // An alert that the unbroken shop would have had too is no credit.
  const anyway = new Set(watcher.signsOf(shop).map((sign) => `${sign.kind} ${sign.field}`));
  const caught = watcher.signsOf(broken, flips).some((sign) => !anyway.has(`${sign.kind} ${sign.field}`));
  trials.push({ kind, reach, caught, isTiny: right.length <= tinySize });
  if (!caught && flags.verbose)
    console.log(`missed  ${kind} (${reach}), ${place}: ${harmed} of ${right.length} records`);
}

function tally(some) {
  const caught = some.filter((trial) => trial.caught).length;
  return some.length === 0 ? "" : `${caught} of ${some.length} (${((100 * caught) / some.length).toFixed(1)}%)`;
}

const row = (name, some) =>
  `| ${[name, ...[some, some.filter(({ isTiny }) => !isTiny), some.filter(({ isTiny }) => isTiny)].map(tally)].join(" | ")} |`;
console.log(`| Breakage | All shops | Over ${tinySize} items | Up to ${tinySize} |\n|---|---|---|---|`);
for (const [reach, words] of Object.entries(reaches)) {
  const own = trials.filter((trial) => trial.reach === reach);
  for (const [kind, some] of [...groupBy(own, ({ kind }) => kind)].sort()) console.log(row(kind, some));
  console.log(row(`**On ${words}**`, own));
}
console.log(row("**All**", trials));

const perMonth = falseAlerts.length / ((seeds.length * days) / 30);
console.log(
  `\n${falseAlerts.length} false alerts in ${seeds.length * days * shops} captures: ${perMonth.toFixed(2)} a month.`,
);
for (const alert of falseAlerts) console.log(`  ${alert}`);
const shareOf = (some) => some.filter(({ caught }) => caught).length / some.length;
const targets = [trials.filter(({ reach }) => reach === "fifth"), trials.filter(({ isTiny }) => isTiny)];
if (targets.some((some) => shareOf(some) < 0.9) || perMonth > 1) process.exitCode = 1;
