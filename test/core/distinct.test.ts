import fc from "fast-check";
import { expect, test } from "vitest";
import { Distinct } from "../../src/core/compare/distinct.ts";

test("the count is that of a Set, whenever it is asked", () => {
  const rounds = fc.array(fc.array(fc.nat(300), { maxLength: 200, size: "max" }));
  const counts = fc.property(rounds, (all) => {
    const [distinct, set] = [new Distinct(), new Set()];
    for (const round of all) {
      for (const value of round) {
        distinct.add(value);
        set.add(value);
      }
      expect(distinct.count()).toBe(set.size);
    }
  });
  fc.assert(counts, { seed: 1 });
});
