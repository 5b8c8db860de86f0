// Shows that records.mjs measures the product. Simulated pages go through capture, the example's parser, the store and
// the check for drift, and each result must equal that of the rules on the simulator's records.
// Usage: node bench/drift/pages.mjs
import assert from "node:assert/strict";
import { updateHistories } from "../../build/jobs/history/update.js";
import { acceptDrift, checkDrift } from "../../build/jobs/snapshots/drift.js";
import { breakages } from "../../examples/kpop-shops/simulator/index.mjs";
import { openProject } from "./project.mjs";
import { flipsIn, Watcher } from "./watcher.mjs";

// The first eight shops cover every platform, and include a small one and a tiny one.
const project = await openProject({ shops: 8, pages: 3 });
const { context, served } = project;
const kinds = Object.keys(breakages);
const watchers = new Map(served.shops.map(({ id }) => [id, new Watcher(["id"])]));
const counts = { captures: 0, alerts: 0 };

/** Returns the shops that drifted. */
async function compare(changes) {
  await project.capture(changes);
  const drifts = await checkDrift(context, undefined);
  await updateHistories(context);
  const flips = served.shops.flatMap((shop) => flipsIn(shop.id, watchers.get(shop.id).signsOf(shop)));
  const drifted = served.shops.filter((shop) => {
    const found = drifts.filter(({ source }) => source === shop.id).map(({ sentence }) => sentence);
    const expected = watchers.get(shop.id).signsOf(shop, flips);
    assert.deepEqual(
      found,
      expected.map(({ sentence }) => sentence),
      `${shop.id} with ${JSON.stringify(changes)}`,
    );
    if (found.length === 0) watchers.get(shop.id).capture(shop, flips);
    return found.length > 0;
  });
  counts.captures += served.shops.length;
  counts.alerts += drifted.length;
  return drifted;
}

try {
  for (let day = 0; day <= kinds.length; day++) {
    // In the end every shop has had every kind.
    const broken = Object.fromEntries(served.shops.map(({ id }, place) => [id, kinds[(day + place) % kinds.length]]));
    if (day > 0) await compare({ day, breakages: broken });
    for (const shop of await compare({ day })) {
      acceptDrift(context, [shop.id]);
      watchers.get(shop.id).capture(shop);
    }
  }
  console.log(`Pages and records agree on all ${counts.captures} captures, of which ${counts.alerts} drifted.`);
} finally {
  await project.close();
}
