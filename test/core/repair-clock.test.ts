import { expect, test } from "vitest";
import { mistimedItem } from "../../src/core/repair/clock.ts";

const settings = { key: ["id"], rules: { ignore: [], ignoreParams: {}, tolerance: {}, order: true } };
const today = [{ key: { id: 1 }, before: {}, changes: [] }];
const reads = (...all) => all.map((fields, at) => ({ at, records: [{ id: 1, ...fields }] }));
const [open, over] = [false, true].map((isOver) => ({ ends: "2026-08-09", isOver }));

test.each([
  ["expires later", reads(open, over), reads(open, open), 1],
  ["expires sooner", reads(open, over), reads(over, over), 0],
  ["expires at the same moment", reads(open, over), reads(open, over), undefined],
  [
    "counts its end from today on the new page",
    reads(open, over),
    reads(open, { ...open, ends: "2026-08-12" }),
    undefined,
  ],
  [
    "counted its end from today on the old page",
    reads(open, { ...open, ends: "2026-08-12" }),
    reads(open, open),
    undefined,
  ],
  ["was only ever called over by the page", reads(open, open), reads(open, over), undefined],
])("an item that %s", (_, old, repaired, at) => {
  expect(mistimedItem(today, old, repaired, settings)?.at).toBe(at);
});
