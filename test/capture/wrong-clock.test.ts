import { expect, test } from "vitest";
import { capturesToKeep, dayMs, oldSweeps } from "../../src/core/snapshots/retention.ts";
import { captureStates } from "../../src/store/readings.ts";
import { lastSeen, newestCaptures, newestLiveCapture } from "../../src/store/snapshots.ts";
import { listing, projectOf, serve } from "./support.ts";

const today = Date.parse("2026-08-05T03:00:00Z");
const day = (number) => today + number * dayMs;

test.for([
  ["ahead", 400],
  ["behind", -20_000],
])(
  "a capture under a clock that was %s keeps its turn, and its page does not stand for a later one",
  async ([, off]) => {
    const site = await serve({ "/": listing("first") });
    const project = projectOf({ url: site.url });
    const first = await project.capture({ now: day(0) });
    site.routes["/"] = listing("second");
    const taken = [first];
    for (const number of [off, 2, 3]) {
      taken.unshift(await project.capture({ now: day(number) }));
      await project.run(({ store }) => {
        const { capture, pages } = taken[0];
        expect([newestCaptures(store)[0].id, newestLiveCapture(store, "shop").id]).toEqual([capture, capture]);
        expect(captureStates(store, "shop").map(({ id }) => id)).toEqual(taken.map(({ capture }) => capture));
        expect(pages[0].capturedAt).toBeLessThanOrEqual(day(number));
        expect(lastSeen(store, pages[0].id)).toBe(day(number));
      });
    }
  },
);

test("days in the future take no real day's place, and a clock that is behind costs none either", () => {
  const captures = [5, 4, 403, 402, 401, 3, 2].map((id) => ({ id, at: day(id), whole: true, drifted: null }));
  const kept = (now) => [...capturesToKeep(captures, { daily: 3, monthly: 0 }, "UTC", now)].sort((a, b) => a - b);
  expect(kept(day(5))).toEqual([3, 4, 5, 401, 402, 403]);
  expect(kept(0)).toEqual([5, 401, 402, 403]);
});

test("a jump of the clock ages sweeps by one day", () => {
  const sweeps = [400, 400, 3, 3, 2, 1].map((number) => ({ createdAt: day(number) }));
  expect(oldSweeps(sweeps, 3)).toEqual([{ createdAt: day(1) }]);
});
