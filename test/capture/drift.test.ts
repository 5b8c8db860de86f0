import { expect, test } from "vitest";
import { sha256 } from "../../src/core/model/hash.ts";
import { resolveSpec } from "../../src/jobs/parsing/builds.ts";
import { sourceList } from "../../src/jobs/review/sources.ts";
import { acceptDrift, checkDrift } from "../../src/jobs/snapshots/drift.ts";
import { saveRelease } from "../../src/store/decisions.ts";
import { adapter, listing, projectOf, serve } from "./support.ts";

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

async function watchedShop(code = parser("li"), settings = {}) {
  const site = await serve({ "/": items("li", 8, 0) });
  const project = projectOf({ url: site.url, ...settings });
  project.commit("first", { "adapter.mjs": adapter, "parse.mjs": code });
  const promote = () =>
    project.run(async (context) => {
      const build = await resolveSpec(context, "HEAD");
      saveRelease(context.store, { build, archive: null, at: 0 });
    });
  let day = 0;
  const captureOf = (body) => {
    site.routes["/"] = body;
    return project.capture({ now: ++day });
  };
  const drifts = () => project.run((context) => checkDrift(context, undefined));
  const line = () => project.run((context) => sourceList(context).sources[0]);

  return { project, promote, captureOf, drifts, line };
}

test("a redesign drifts and is named in every sweep, until it is accepted or the parser is mended", async () => {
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
  expect(sweep).toMatchObject({ verdict: "pass", gaps: [{ source: "shop", kind: "empty", matters: false }] });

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

const jsonParser = "export default (page) => JSON.parse(page.text).items;";
const stock = (change = () => ({})) => {
  const item = (id) => ({ id, title: `Album ${id}`, price: 1000 + id, status: id < 3 ? "sold_out" : "active" });
  return JSON.stringify({ items: Array.from({ length: 15 }, (_, id) => ({ ...item(id), ...change(item(id)) })) });
};

test("wrong values drift with examples, and accepting a capture accepts no later fault", async () => {
  const { project, promote, captureOf, drifts, line } = await watchedShop(jsonParser);
  const drift = (...words) => project.sweepgate(["drift", ...words], project.environment);
  await promote();
  await captureOf(stock());
  expect((await drift()).stdout).toMatch(/Too little history.*: shop/);
  expect(await line()).toMatchObject({ isRead: true, shortHistory: expect.stringContaining("0 good captures") });
  for (const _ of [1, 2, 3]) await captureOf(stock());
  expect(await drifts()).toEqual([]);
  expect(await line()).toMatchObject({ trouble: null, shortHistory: null });

  const { capture, pages } = await captureOf(stock(() => ({ status: "sold_out" })));
  const [flood] = await drifts();
  expect(flood.examples[0]).toMatchObject({ item: "3 Album 3", before: '"active"', snapshot: pages[0].id });
  expect((await line()).trouble).toMatchObject({ drifts: [{ sentence: flood.sentence }], acceptable: capture });

  await captureOf(stock(() => ({ status: "sold_out", price: 0 })));
  const offered = /sweepgate drift (.*)/.exec(flood.wayOut)[1];
  const { exitCode, stdout, stderr } = await drift(...offered.split(" "));
  expect(stderr).toContain(`Capture ${capture} of shop`);
  expect([exitCode, stdout.match(/^shop: .*/gm)]).toEqual([2, [expect.stringContaining("fell to 0")]]);
  const sizes = await project.run(({ store }) => store.db.all("SELECT length(profile) AS size FROM readings"));
  expect(sizes.every(({ size }) => size > 0 && size < 2000)).toBe(true);
});

test("a build that reads the values anew causes no drift, nor does an edited adapter", async () => {
  const { project, promote, captureOf, drifts } = await watchedShop(jsonParser);
  await promote();
  await captureOf(stock());
  expect(await drifts()).toEqual([]);
  project.commit("text", { "parse.mjs": jsonParser.replace(";", ".map((item) => ({ ...item, id: `#${item.id}` }));") });
  await promote();
  await captureOf(stock());
  expect(await drifts()).toEqual([]);
  project.write({ "adapter.mjs": "export default () => (page) => JSON.parse(page.text).items;" });
  await captureOf(stock());
  expect(await drifts()).toEqual([]);
});

test("a broken expect drifts from the first capture on, and cannot be accepted", async () => {
  const rule = { properties: { price: { minimum: 1002 } } };
  const { project, promote, captureOf, drifts, line } = await watchedShop(jsonParser, { expect: rule });
  await promote();
  await captureOf(stock());
  await project.run((context) => acceptDrift(context, ["shop"]));
  expect(await drifts()).toMatchObject([
    { kind: "ruleBroken", sentence: "expect is broken by 2 of 15 records: price must be >= 1002." },
  ]);
  expect((await line()).trouble).toMatchObject({ kind: "drifted", acceptable: null });
});

test("a profile that is too large to store is computed anew", async () => {
  const { project, promote, captureOf, drifts } = await watchedShop(jsonParser);
  const wide = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [sha256(String(n)).slice(0, 12), n]));
  await promote();
  await captureOf(stock(() => wide));
  expect(await drifts()).toEqual([]);
  await captureOf(stock(() => ({ ...wide, price: 0 })));
  expect(await drifts()).toMatchObject([{ field: "price" }]);
  expect(await project.run(({ store }) => store.db.all("SELECT 1 FROM readings WHERE profile NOTNULL"))).toEqual([]);
});

const framed = (list) => `<title>Shop</title><nav class="menu top"></nav><ul class="items">${list}</ul>`;
const challenge = '<title>Just a moment</title><div id="challenge">Checking your browser</div>';

test("a block page is quarantined as it is captured, and an empty listing is not", async () => {
  const { project, promote, captureOf, drifts } = await watchedShop();
  await captureOf(framed(items("li", 8, 1)));
  await promote();
  expect(await captureOf(framed(""))).toMatchObject({ ok: true });
  expect(await drifts()).toMatchObject([{ kind: "recordsFell" }]);
  expect(await captureOf(`<title>New look</title>${items("li", 8, 1)}`)).toMatchObject({ ok: true });
  expect(await captureOf(challenge)).toMatchObject({ ok: false });
  project.write({ "parse.mjs": parser("li|dd") });
  expect(await project.sweep()).toMatchObject({ gaps: [{ kind: "quarantined" }], snapshots: { planned: 3 } });
});

test("a redesign that was captured before any promotion is quarantined, until a build that reads it is promoted", async () => {
  const { project, promote, captureOf, drifts } = await watchedShop();
  await captureOf(framed(items("li", 8, 1)));
  await captureOf(`<title>New look</title><main class="grid">${items("div", 8, 1)}</main>`);
  await promote();
  expect(await drifts()).toMatchObject([{ kind: "quarantined", failure: "changed" }]);
  project.write({ "parse.mjs": parser("div") });
  expect(await project.sweep()).toMatchObject({ findings: [{ code: "redesigned" }], snapshots: { quarantined: 0 } });
  project.commit("mended", { "parse.mjs": parser("li|div") });
  await promote();
  expect(await drifts()).toEqual([]);
});
