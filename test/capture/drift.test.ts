import { expect, test } from "vitest";
import { driftSignsOf, profileOf } from "../../src/core/drift/profile.ts";
import { resolveSpec } from "../../src/jobs/parsing/builds.ts";
import { acceptDrift, checkDrift } from "../../src/jobs/snapshots/drift.ts";
import { savePromotion } from "../../src/store/decisions.ts";
import { adapter, listing, projectOf, serve } from "./support.ts";

const reading = (count, record = { price: { amount: 1 } }) =>
  profileOf([{ kind: "records", records: Array(count).fill(record) }]);
const usual = [reading(10), reading(100), reading(9)];

test.each([
  ["a small fall", reading(6), usual, false, []],
  ["a fall by half", reading(5), usual, false, ["Records fell from 10 to 5."]],
  ["no records", reading(0), usual, false, ["Records fell from 10 to 0."]],
  ["no records where that is allowed", reading(0), usual, true, []],
  ["no records from the start", reading(0), [], false, ["The promoted build finds no records."]],
  ["no records, as accepted", reading(0), [reading(0)], false, []],
  [
    "a field that is gone",
    reading(10, { price: {} }),
    usual,
    false,
    [expect.stringContaining("price.amount went empty")],
  ],
  [
    "a field that is NaN",
    reading(10, { price: { amount: { $type: "Number", value: "NaN" } } }),
    usual,
    false,
    [expect.stringContaining("100% of records before, 0% now")],
  ],
  ["a field that is 0", reading(10, { price: { amount: 0 } }), usual, false, []],
  ["a field that is seldom filled", reading(10, {}), [reading(10), reading(10, {}), reading(10, {})], false, []],
])("%s", (_, latest, good, allowEmpty, sentences) => {
  expect(driftSignsOf(latest, good, allowEmpty).map(({ sentence }) => sentence)).toEqual(sentences);
});

test("without a promoted build, a failed or quarantined capture drifts until it is mended", async () => {
  const site = await serve({ "/": listing(1) });
  const project = projectOf({ url: site.url, mustMatch: ".items" });
  const driftsAfter = async (answer, now) => {
    site.routes["/"] = answer;
    await project.capture({ now });
    return project.run((context) => checkDrift(context, undefined));
  };
  expect(await driftsAfter(listing(1), 1)).toEqual([]);
  const [first] = await driftsAfter("wait 1", 2);
  const [second] = await driftsAfter("wait 2", 3);
  expect(second).toMatchObject({
    kind: "quarantined",
    fingerprint: first.fingerprint,
    lastGood: { at: 1 },
    latest: { at: 3 },
  });
  expect(await driftsAfter((_, response) => void response.destroy(), 4)).toMatchObject([
    { kind: "captureFailed", lastGood: { at: 1, page: { status: 200 } }, latest: { page: null } },
  ]);
  await expect(project.run((context) => acceptDrift(context, ["shop"]))).rejects.toThrow("no whole listing to accept");
  expect(await driftsAfter(listing(1), 5)).toEqual([]);
});

const parser = (tag) => `export default (page) => {
    if (page.text.includes("boom")) throw new Error("no list");
    return [...page.text.matchAll(/<(?:${tag})>(\\d+)/g)].map(([, id]) => ({ id }));
  };`;
const items = (tag, count, day) => Array.from({ length: count }, (_, index) => `<${tag}>${day}${index}`).join("");

async function watchedShop() {
  const site = await serve({ "/": items("li", 8, 0) });
  const project = projectOf({ url: site.url });
  project.commit("first", { "adapter.mjs": adapter, "parse.mjs": parser("li") });
  const promote = () =>
    project.run(async (context) => {
      const build = await resolveSpec(context, "HEAD");
      savePromotion(context.store, { build, archive: null, sweep: null, override: null, spentIntents: [], at: 0 });
    });
  let day = 0;
  const captureOf = (body) => {
    site.routes["/"] = body;
    return project.capture({ now: ++day });
  };
  const drifts = () => project.run((context) => checkDrift(context, undefined));

  return { project, promote, captureOf, drifts };
}

test("a redesign drifts and is a gap in every sweep, until it is accepted or the parser is mended", async () => {
  const { project, promote, captureOf, drifts } = await watchedShop();
  await captureOf(items("li", 8, 1));
  for (let again = 0; again < 7; again++) await captureOf(items("div", 8, again));
  await promote();
  const [first] = await drifts();
  expect(first).toMatchObject({ kind: "recordsFell", lastGood: { at: 1, records: 8 }, latest: { at: 8, records: 0 } });
  await captureOf(items("div", 8, 9));
  const shown = await project.sweepgate(["drift", "shop"], project.environment);
  expect(shown.exitCode).toBe(2);
  expect(shown.stdout).toMatch(/Records fell from 8 to 0\.\n {2}last good .* 8 records.*\n {2}newest .* 0 records/);

  project.write({ "parse.mjs": parser("li|dd") });
  const sweep = await project.sweep();
  expect(sweep).toMatchObject({ verdict: "inconclusive", gaps: [{ source: "shop", kind: "empty" }] });

  project.commit("mended", { "parse.mjs": parser("li|div") });
  await promote();
  expect(await drifts()).toEqual([]);

  await captureOf(items("div", 2, 1));
  expect(await drifts()).toMatchObject([{ fingerprint: first.fingerprint, lastGood: { at: 9 } }]);
  await project.run((context) => acceptDrift(context, ["shop"]));
  await captureOf(items("div", 2, 2));
  await captureOf("boom");
  expect(await drifts()).toMatchObject([
    { kind: "threw", sentence: expect.stringContaining("no list"), lastGood: { at: 11, records: 2 } },
  ]);
});

test("a mended parser that cannot read the old design does not make no records usual", async () => {
  const { project, promote, captureOf, drifts } = await watchedShop();
  await promote();
  for (const day of [1, 2]) await captureOf(items("li", 8, day));
  expect(await drifts()).toEqual([]);
  await captureOf(items("div", 8, 3));
  project.commit("mended", { "parse.mjs": parser("div") });
  await promote();
  expect(await drifts()).toEqual([]);
  await captureOf(items("p", 8, 4));
  expect(await drifts()).toMatchObject([{ sentence: "Records fell from 8 to 0." }]);
});
