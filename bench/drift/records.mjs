// Drift's rules over 90 days of 64 simulated shops, on the simulator's records: no page is rendered and no parser runs.
// Usage: node bench/drift/records.mjs [--days 90] [--shops 64] [--verbose] SEED...
import { parseArgs } from "node:util";
import { breakages, simulateDays } from "../../examples/kpop-shops/simulator/index.mjs";
import { randomFor } from "../../examples/kpop-shops/simulator/random.mjs";
import { now, recordsOf, Watcher } from "./watcher.mjs";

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

for (const seed of seeds) {
  for (const [number, life] of simulateDays({ now, seed, shops, life: true }).entries()) {
    const watcher = new Watcher(["id"]);
    // Each kind strikes each shop once, on a day of its own, and is gone the next.
    const random = randomFor(seed, number, "breakages");
    const strikes = Object.keys(breakages).map((kind) => ({ kind, day: random.between(1, days - 1) }));
    for (let day = 0; day < days; day++) {
      const shopWith = life.next().value;
      const shop = shopWith();
      const place = `seed ${seed}, day ${day}, ${shop.id}`;
      for (const { kind } of strikes.filter((strike) => strike.day === day))
        tryOut(kind, shop, shopWith(kind), watcher, place);
      const signs = watcher.capture(shop);
      if (signs.length > 0) falseAlerts.push(`${place}: ${signs.map(({ sentence }) => sentence).join(" ")}`);
    }
  }
}

/** A breakage that leaves every record as it was, as when no item has a date, is none. */
function tryOut(kind, shop, broken, watcher, place) {
  const [right, wrong] = [shop, broken].map((each) => recordsOf(each).flat());
  const harmed = right.filter((record, index) => JSON.stringify(record) !== JSON.stringify(wrong[index])).length;
  if (harmed === 0) return;
  // An alert that the unbroken shop would have had too is no credit.
  const anyway = new Set(watcher.signsOf(shop).map((sign) => `${sign.kind} ${sign.field}`));
  const caught = watcher.signsOf(broken).some((sign) => !anyway.has(`${sign.kind} ${sign.field}`));
  trials.push({ kind, caught, isTiny: right.length <= tinySize });
  if (!caught && flags.verbose) console.log(`missed  ${kind}, ${place}: ${harmed} of ${right.length} records`);
}

function tally(some) {
  const caught = some.filter((trial) => trial.caught).length;
  return some.length === 0 ? "" : `${caught} of ${some.length} (${((100 * caught) / some.length).toFixed(1)}%)`;
}

const row = (name, some) =>
  `| ${[name, ...[some, some.filter(({ isTiny }) => !isTiny), some.filter(({ isTiny }) => isTiny)].map(tally)].join(" | ")} |`;
console.log(`| Breakage | All shops | Over ${tinySize} items | Up to ${tinySize} |\n|---|---|---|---|`);
for (const kind of Object.keys(breakages))
  console.log(
    row(
      kind,
      trials.filter((trial) => trial.kind === kind),
    ),
  );
console.log(row("All", trials));

const perMonth = falseAlerts.length / ((seeds.length * days) / 30);
console.log(
  `\n${falseAlerts.length} false alerts in ${seeds.length * days * shops} captures: ${perMonth.toFixed(2)} a month.`,
);
for (const alert of falseAlerts) console.log(`  ${alert}`);
if (!(trials.filter(({ caught }) => caught).length / trials.length >= 0.95 && perMonth <= 1)) process.exitCode = 1;
