import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { withPile } from "../../src/store/scratch.ts";

test("a pile sorts by id and then by arrival, also when garbage is collected while it is read", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const read = await withPile(async (pile) => {
    pile.add("b", 3);
    pile.add("a", "\0");
    pile.add("b", 1);
    const values = [];
    for (const [, value] of pile.sorted()) {
      values.push(value);
      await setImmediate();
      collect();
      await setImmediate();
    }
    return values;
  });
  expect(read).toEqual(["\0", 3, 1]);
});
