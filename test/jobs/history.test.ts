import { expect, test } from "vitest";
import { updateHistories } from "../../src/jobs/history/update.ts";
import { explain } from "../../src/jobs/history/why.ts";
import { resolveSpec } from "../../src/jobs/parsing/builds.ts";
import { captureSources } from "../../src/jobs/snapshots/capture.ts";
import { acceptDrift, checkDrift } from "../../src/jobs/snapshots/drift.ts";
import { renderWhy } from "../../src/report/why.ts";
import { saveRelease } from "../../src/store/decisions.ts";
import { adapter, Project, serve } from "../capture/support.ts";

const day = 86_400_000;
const parser = (filter = "true") => `export default (page) => JSON.parse(page.text)
  .filter((item) => item.hidden === undefined && (item.until ?? Infinity) > Date.now() && ${filter})
  .map((item) => ({ ...item, live: (item.ends ?? Infinity) > Date.now() }));`;

async function watching(ids = ["shop"], settings = {}) {
  const site = await serve({});
  const project = new Project({
    parser: { adapter: "adapter.mjs", key: ["id"] },
    sources: ids.map((id) => ({ id, url: `${site.url}/${id}`, ...settings })),
  });
  const release = (code, at) => {
    project.commit("Release", { "adapter.mjs": adapter, "parse.mjs": code });
    return project.run(async (context) =>
      saveRelease(context.store, { build: await resolveSpec(context, "HEAD"), archive: null, at }),
    );
  };
  await release(parser(), 0);
  /** Captures one list for each source, and returns the drifts. */
  const capture = (days, ...lists) =>
    project.run(async (context) => {
      for (const [index, id] of ids.entries()) site.routes[`/${id}`] = JSON.stringify(lists[index]);
      await captureSources(context, undefined, { now: days * day });
      await updateHistories(context);
      return checkDrift(context, undefined);
    });
  return { project, release, capture, why: (text) => project.run((context) => explain(context, text)) };
}

test("an item's history tells the page from the clock and from a release, and outlives its pages", async () => {
  const { project, release, capture, why } = await watching();
  const items = [
    { id: 1, title: "Fan signing in Busan", price: 100, ends: 2.5 * day },
    { id: 2, title: "Video call with Nova" },
    { id: 3, title: "Lucky draw, week one", until: 3.5 * day },
    { id: 4, title: "Photo cards & stickers" },
    { id: 14, title: "팬 사인회 응모" },
  ];
  await capture(1, items);
  const later = [{ ...items[0], price: 90 }, items[2], { ...items[3], hidden: true }, items[4]];
  await capture(3, later);
  await capture(4, later);
  await release(parser("item.id !== 14"), 5 * day);

  const { stdout } = await project.sweepgate(["why", "사인회".normalize("NFD")], project.environment);
  expect(stdout).toMatch(/^shop {2}id=14 .*\n {2}It vanished at 1970-01-06T00:00Z: release 2 does not give it/);
  expect((await why("busan FAN")).items[0].events).toMatchObject([
    { kind: "appeared", cause: null },
    {
      cause: "page",
      changes: [{ field: "price", before: 100, after: 90 }],
      snapshot: expect.any(String),
      previous: expect.any(String),
    },
    { cause: "clock", changes: [{ field: "live", after: false }] },
  ]);
  expect(renderWhy(await why("2"))).toContain("the shop took it off the page");
  expect(renderWhy(await why("lucky"))).toContain("1970-01-05T00:00Z  left, by the clock");
  expect(renderWhy(await why("shop 4"))).toMatch(/^shop {2}id=4 .*\n.*its title is still on the page/);

  await project.run(({ store }) => store.db.exec("DELETE FROM captures; DELETE FROM snapshots"));
  expect(renderWhy(await why("nova"))).toMatch(/left, by the page\n.*\n {2}Its pages are pruned/);
});

test("no match and a thousand get an answer that helps, and a counter does not fill the history", async () => {
  const { capture, why } = await watching();
  expect(renderWhy(await why("album"))).toContain("No item has a history yet");
  const albums = (views) =>
    Array.from({ length: 1000 }, (_, id) => ({ id, title: `Album ${id} (50% off_)`, ...(id === 7 && { views }) }));
  for (const days of [1, 2, 3, 4, 5]) await capture(days, albums(days));
  expect(renderWhy(await why("album"))).toMatch(
    /^1,000 items fit "album", in shop \(1,000\). Add a word.*\nThe latest of them:(\n {2}shop.*){20}$/,
  );
  expect(renderWhy(await why("999 poster"))).toMatch(
    /^No item fits.*among 1,000 items.*hold some of the words:\n {2}shop {2}id=999 /s,
  );
  expect((await why("%_'")).total).toBe(0);
  await expect(why(" ")).rejects.toThrow("Give an item's key");
  expect((await why("7")).items[0].events.slice(1)).toMatchObject([
    { changes: [{ before: 1, after: 2 }] },
    { changes: [{ before: 2, after: 5 }], times: 3 },
  ]);
});

test("drift learns from an accepted capture what is ordinary, and names a small shop beside a large one", async () => {
  const { project, capture } = await watching(["small", "large"]);
  const list = (count, undated = 0, status = "active") =>
    Array.from({ length: count }, (_, id) => ({ id, status, endsAt: id < undated ? null : "2026-11-03" }));
  await capture(1, list(6), list(16));
  expect(await capture(2, list(6), list(16, 3))).toMatchObject([{ source: "large", kind: "fieldEmptied" }]);
  await project.run((context) => acceptDrift(context, ["large"]));
  expect(await capture(3, list(6), list(16, 6))).toEqual([]);
  const flipped = await capture(4, list(6, 0, "sold_out"), list(16, 6, "sold_out"));
  expect(flipped.map(({ source }) => source)).toEqual(["small", "large"]);
});

test("a fault that went away by itself is a drift again the next time", async () => {
  const { capture } = await watching();
  const list = (first) => Array.from({ length: 16 }, (_, id) => ({ id, price: id === 0 ? first : 9000 + id }));
  const counts = [];
  for (const [days, price] of [9000, 9, 9000, 9].entries()) counts.push((await capture(days + 1, list(price))).length);
  expect(counts).toEqual([0, 1, 0, 1]);
});

test("an item that got another key, or fell past the last page captured, is not said to be taken off", async () => {
  const { capture, why } = await watching(["shop"], { maxPages: 1 });
  const [signing, call] = [
    { id: 1, title: "Fan signing" },
    { id: 2, title: "Video call" },
  ];
  await capture(1, [signing, call]);
  await capture(2, [{ ...signing, id: 3 }]);
  expect(renderWhy(await why("1"))).toContain("under another key");
  expect(renderWhy(await why("2"))).toContain("on a page past the last that was captured");
});
