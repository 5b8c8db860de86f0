import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { adapterFor, firstRecords, newRunner, newYear, page, setupOf } from "./support.ts";

const pages = ["a", "b", "c", "d", "e"].map((text) => page(text));

/** Each page gives the longest delay that it asked for, and the time. */
function delaysWith(top, call) {
  const parser = `let longest = 0;
    const { setTimeout: real } = globalThis;
    globalThis.setTimeout = (work, ms, ...rest) => ((longest = Math.max(longest, ms)), real(work, ms, ...rest));
    ${top}
    export async function parse() {
      longest = 0;
      await ${call};
      return [[longest, Date.now()]];
    }`;
  return firstRecords(newRunner(), setupOf({ "parse.mjs": parser }, adapterFor("parse.mjs")), pages);
}

test("a library's rate limiter sees time pass, while the parser's clock stands still", async () => {
  const bottleneck = JSON.stringify(createRequire(import.meta.url).resolve("bottleneck"));
  const top = `import Bottleneck from ${bottleneck}; const limiter = new Bottleneck({ minTime: 50 });`;
  for (const [longest, now] of await delaysWith(top, "limiter.schedule(async () => {})")) {
    expect(longest).toBeLessThanOrEqual(50);
    expect(now).toBe(newYear);
  }
});

test("a rate limiter of the parser's own does not make each page wait longer", async () => {
  const top = `let free = 0;
    function turn() {
      const wait = Math.max(free - Date.now(), 0);
      longest = wait;
      free = Date.now() + wait + 500;
      return new Promise((done) => setTimeout(done, wait));
    }`;
  const delays = (await delaysWith(top, "fetch('https://shop.example/list').then(turn)")).map(([longest]) => longest);
  expect(delays).toEqual([0, 0, 0, 0, 0]);
});
