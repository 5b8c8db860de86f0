import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { withScratchTable } from "../../src/store/scratch.ts";

test("a scratch table is as a Map, also when garbage is collected while it is read", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const read = await withScratchTable(async (table) => {
    for (const [id, value] of [
      ["b", 1],
      ["a", "\0"],
      ["b", 3],
    ])
      table.set(id, value);
    const values = [table.get("c")];
    for (const value of table.values()) {
      values.push(value);
      await setImmediate();
      collect();
      await setImmediate();
    }
    return values;
  });
  expect(read).toEqual([undefined, 3, "\0"]);
});
