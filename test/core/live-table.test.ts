import fc from "fast-check";
import { expect, test } from "vitest";
import { rowKeyOf } from "../../src/core/release/patch.ts";
import { against, applied, patchOf, rowId } from "../support/patch.ts";

// A simulated site, a scraper that writes to its table at its own times, and releases between them.

/** An item's price says which version of it was read, whatever a build makes of it. */
const versionOf = ({ price }) => Math.floor(price / 10);

/** What a build does. One that was overridden differs from a passed one only in that nobody wanted it. */
const build = fc.record({
  fee: fc.nat(2),
  tag: fc.constantFrom(undefined, "a", "b"),
  drops: fc.constantFrom(-1, -1, 0, 1),
  key: fc.constantFrom(["id"], ["id"], ["id"], ["id", "sku"]),
});

function read({ fee, tag, drops }, site) {
  const records = [...site].map(([id, version]) => ({
    id,
    sku: `s${id}`,
    price: version * 10 + fee,
    ...(tag && { tag }),
  }));
  return records.filter(({ id }) => id % 3 !== drops);
}

const ordinary = fc.oneof(
  fc.record({ kind: fc.constantFrom("comesOrChanges", "comesOrChanges", "goes"), id: fc.nat(5) }),
  fc.record({ kind: fc.constantFrom("scrape", "scrape", "capture") }),
);
const handover = fc.record({
  kind: fc.constantFrom("release", "rollback"),
  build,
  /** What happens between the making of the patch and its arrival. */
  meanwhile: fc.array(ordinary, { maxLength: 2 }),
});

class World {
  site = new Map([0, 1, 2].map((id) => [id, 0]));
  captured = new Map(this.site);
  version = 0;
  table = {};
  /** The table is what the build in service reads on the site as it is, or will be once the patch has come. */
  isInStep = false;

  constructor(first) {
    this.builds = [first];
    this.happen({ kind: "scrape" });
  }

  happen({ kind, id }) {
    const serving = this.builds.at(-1);
    if (kind === "capture") this.captured = new Map(this.site);
    else this.isInStep = kind === "scrape";
    if (kind === "comesOrChanges") this.site.set(id, ++this.version);
    if (kind === "goes") this.site.delete(id);
    if (kind !== "scrape") return;
    const lines = read(serving, this.site).map((record) => ({
      source: "shop",
      key: rowKeyOf(record, serving.key),
      record,
    }));
    this.table = applied({}, lines);
  }

  handOver({ kind, build }) {
    const outgoing = this.builds.at(-1);
    if (kind === "release") this.builds.push(build);
    else if (this.builds.length > 1) this.builds.pop();
    if (kind === "rollback") this.happen({ kind: "capture" });
    const incoming = this.builds.at(-1);
    this.isInStep &&= String([...this.captured]) === String([...this.site]);
    const page = { before: read(outgoing, this.captured), after: read(incoming, this.captured) };
    return patchOf([page], { keys: { before: outgoing.key, after: incoming.key } });
  }
}

test("beside a live scraper, a patch revives nothing, overwrites nothing newer, and leaves the table right", () => {
  const met = { lines: 0, newer: 0, proofs: 0 };
  fc.assert(
    fc.property(
      build,
      fc.array(fc.oneof(ordinary, ordinary, handover), { minLength: 5, maxLength: 30 }),
      (first, events) => {
        const world = new World(first);
        for (const event of events) {
          if (!event.meanwhile) {
            world.happen(event);
            continue;
          }
          const patch = world.handOver(event);
          const { captured } = world;
          for (const each of event.meanwhile) world.happen(each);
          const before = world.table;
          world.table = applied(before, patch);

          for (const [id, row] of Object.entries(world.table)) if (!before[id]) expect(captured.has(row.id)).toBe(true);
          for (const [id, row] of Object.entries(before)) {
            if (versionOf(row) <= (captured.get(row.id) ?? -1)) continue;
            expect(world.table[id]?.price).toBe(row.price);
            met.newer += Number(patch.some((line) => rowId(line) === id));
          }
          expect(applied(world.table, patch)).toEqual(world.table);
          met.lines += patch.length;

          const serving = world.builds.at(-1);
          const rows = Object.values(world.table);
          world.isInStep &&= String([...captured]) === String([...world.site]);
          if (!world.isInStep || rows.length === 0) continue;
          const whole = rows.map((record) => ({ source: "shop", record }));
          expect(against({ shop: read(serving, captured) }, whole, { key: serving.key }).lines).toEqual([]);
          expect(rows).toHaveLength(read(serving, captured).length);
          met.proofs += Number(patch.length > 0);
        }
      },
    ),
    { seed: 20_260_805, numRuns: 400 },
  );
  expect(Math.min(met.lines / 10, met.newer, met.proofs)).toBeGreaterThan(50);
});
