import { expect, test } from "vitest";
import { SharedReads } from "../../../src/jobs/parsing/shared-reads.ts";

test("two builds share one read of a page, and later work reads it again", async () => {
  let count = 0;
  const reads = new SharedReads(async () => Uint8Array.of(++count));
  const read = async () => (await reads.read("page"))[0];
  expect(await reads.during(async () => [await read(), await read(), await read()])).toEqual([1, 1, 2]);
  expect(await reads.during(read)).toBe(3);
});
