import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { acceptDrift, checkDrift } from "../../src/jobs/snapshots/drift.ts";
import { listSnapshots, setQuarantine } from "../../src/store/snapshots.ts";
import { listing, projectOf, redirect, serve } from "./support.ts";

const linking = (content, href) => `${listing(content)}<div class="next"><a href="${href}">next</a></div>`;
const waitingRoom = "<title>Please wait</title><p>You are number 412 in line.</p>";
const menu = '<a href="/new">New</a><a href="/sale">Sale</a><a href="/cart">Cart</a>';
const statesOf = ({ pages }) => pages.map(({ quarantined }) => quarantined ?? "good");

describe("by a next link", () => {
  test.each(["#none", "", "javascript:void(0)", "/2", "/2#top", "/", "/?page=1", "/home"])(
    "a last link to %j ends it",
    async (href) => {
      const site = await serve({ "/": linking(1, "2"), "/2": linking(2, href), "/home": redirect("/") });
      const result = await projectOf({ url: site.url, next: ".next" }).capture();
      expect(result).toMatchObject({ ok: true, reachedMaxPages: false });
      expect(result.pages.map(({ url }) => url)).toEqual([`${site.url}/`, `${site.url}/2`]);
      expect(new Set(result.pages.map(({ capturedAt }) => capturedAt)).size).toBe(1);
    },
  );

  test("links on an EUC-KR page are followed as a browser would", async () => {
    const page = (href) => iconv.encode(`<meta charset="euc-kr"><base href="/shop/">${linking(href, href)}`, "euc-kr");
    const site = await serve({ "/": page("a?q=%B8%DE%C0%CE&amp;n=2"), "/shop/a": page("메인?q=메인"), "*": "end" });
    await projectOf({ url: site.url, next: ".next a" }).capture();
    expect(site.paths()).toEqual(["/", "/shop/a?q=%B8%DE%C0%CE&n=2", "/shop/%EB%A9%94%EC%9D%B8?q=%B8%DE%C0%CE"]);
  });

  test("maxPages is reported only when there is more", async () => {
    const site = await serve({ "/": linking(1, "/2"), "/2": linking(2, "/3"), "/3": listing(3) });
    const upTo = (maxPages) => projectOf({ url: site.url, next: ".next a", maxPages }).capture();
    expect(await upTo(2)).toMatchObject({ ok: true, reachedMaxPages: true, pages: { length: 2 } });
    expect(await upTo(3)).toMatchObject({ ok: true, reachedMaxPages: false, pages: { length: 3 } });
  });

  test("a linked page that is missing is quarantined, and one that fails keeps the pages before it", async () => {
    const site = await serve({ "/": linking(1, "/2") });
    const project = projectOf({ url: site.url, next: ".next a" });
    expect(statesOf(await project.capture())).toEqual(["good", "status 404"]);
    site.routes["/2"] = (_, response) => void response.destroy();
    expect(await project.capture()).toMatchObject({ error: expect.stringContaining("/2: "), pages: { length: 1 } });
  });

  test("in JSON, next and mustMatch are paths", async () => {
    const site = await serve({
      "/": '{"items":[1],"links":[{"next":"/2"}]}',
      "/2": '{"items":[],"links":[{"next":null}]}',
    });
    const project = projectOf({ url: site.url, next: "$.links[0].next", mustMatch: "$.items" });
    expect(statesOf(await project.capture())).toEqual(["good", "good"]);
    site.routes["/2"] = waitingRoom;
    expect(statesOf(await project.capture())).toEqual(["good", "nothing matches mustMatch ($.items)"]);
    site.routes["/2"] = '{"items":[2],"links":[{"next":3}]}';
    expect((await project.capture()).error).toContain("Put {page} in the url");
  });
});

describe("by number", () => {
  test.for([
    ["markup", (ids) => `<ul>\n${ids.map((id) => `  <li><a href="/${id}">Item ${id}</a></li>\n`).join("")}</ul>`],
    ["JSON", (ids) => JSON.stringify({ items: ids.map((id) => ({ id, tags: ["a", id] })) }, null, 1)],
  ])("a last page of %s that comes again in another order ends it", async ([, pageOf]) => {
    const pages = { "/1": [12, 34], "/2": [21, 43], "/3": [5, 6, 7], "/4": [7, 5, 6] };
    const site = await serve({ "*": ({ url }) => (pages[url] ? pageOf(pages[url]) : { status: 404 }) });
    expect(await projectOf({ url: `${site.url}/{page}` }).capture()).toMatchObject({ ok: true, pages: { length: 3 } });
  });

  test.each([
    ["a 404", { status: 404 }],
    ["a 400", { status: 400, body: "invalid page number" }],
    ["an empty body", " \n"],
    ["a page with the listing's title and no list", "<title>Shop</title><p>No items.</p>"],
    ["a page with the site's menu and no list", `<title>No results</title>${menu}`],
    ["the last page again", listing(2) + menu],
    ["a redirect to the first", redirect("/1")],
  ])("%s after the last page is the end", async (_, past) => {
    const site = await serve({ "/1": listing(1), "/2": listing(2) + menu, "*": past });
    const project = projectOf({ url: `${site.url}/{page}`, mustMatch: ".items" });
    expect(statesOf(await project.capture())).toEqual(["good", "good"]);
    expect(statesOf(await project.capture())).toEqual(["good", "good"]);
  });

  test("JSON with no items is the end, and the number may be in the body", async () => {
    const products = ({ body }) => JSON.stringify({ data: { products: body === "from=80" ? [] : [body] }, total: 2 });
    const site = await serve({ "/": products });
    const project = projectOf({ url: site.url, body: "from={offset:40}" });
    expect((await project.capture()).pages).toHaveLength(2);
    expect((await project.capture()).pages.map(({ isNew }) => isNew)).toEqual([false, false]);
  });

  test("a block page in the middle is not taken for the end, but a listing may shrink", async () => {
    const site = await serve({ "/1": listing(1), "/2": listing(2) });
    const project = projectOf({ url: `${site.url}/{page}`, mustMatch: ".items" });
    await project.capture();
    for (const blocked of [waitingRoom, waitingRoom, { status: 403, body: "no" }]) {
      site.routes["/2"] = blocked;
      expect((await project.capture()).ok).toBe(false);
    }
    site.routes["/2"] = "<title>Shop</title><p>No items.</p>";
    expect(statesOf(await project.capture())).toEqual(["good"]);
  });

  test.each([
    ["a waiting room", ".items", listing, waitingRoom],
    ["a waiting room before an API", "$.items", (page) => `{"items":[${page}]}`, "<p>Please wait</p>"],
    ["an API's error", "$.items", (page) => `{"items":[${page}]}`, '{"error":"slow down"}'],
  ])("%s past the last known page is no end, until a person says so", async (_, mustMatch, pageOf, past) => {
    const site = await serve({ "/1": pageOf(1), "/2": pageOf(2), "*": () => past + " ".repeat(site.requests.length) });
    const project = projectOf({ url: `${site.url}/{page}`, mustMatch });
    expect(statesOf(await project.capture())).toEqual(["good", "good", expect.stringContaining("drift --accept shop")]);

    await project.run((context) => acceptDrift(context, ["shop"]));
    expect(await project.run((context) => checkDrift(context, undefined))).toEqual([]);
    expect(statesOf(await project.capture())).toEqual(["good", "good"]);
    site.routes["/3"] = pageOf(3);
    expect(statesOf(await project.capture())).toEqual(["good", "good", "good"]);
  });

  test.each([
    ["in the site's own frame", ".items", listing, "<title>Shop</title><p>Too many requests.</p>", 2],
    ["as an empty 202", ".items", listing, { status: 202 }, 2],
    ["as an error with an empty list", undefined, (page) => `{"items":[${page}]}`, '{"error":1,"details":[]}', 2],
    ["as a 404 within the usual length", ".items", listing, { status: 404 }, 1],
  ])("a block %s is no end: it covers the page before too", async (_, mustMatch, pageOf, block, allowed) => {
    const site = await serve({ "/1": pageOf(1), "/2": pageOf(2) });
    const project = projectOf({ url: `${site.url}/{page}`, mustMatch, robots: false });
    await project.capture();
    let asked = 0;
    for (const page of [1, 2, 3]) site.routes[`/${page}`] = () => (++asked > allowed ? block : pageOf(page));
    expect(await project.capture()).toMatchObject({
      error: expect.stringContaining("seems to be blocking"),
      pages: { length: allowed },
    });
  });

  test("with next as well, the link says only whether there is another page", async () => {
    const site = await serve({ "/1": linking(1, "javascript:go(2)"), "*": ({ url }) => listing(url) });
    await projectOf({ url: `${site.url}/{page}`, next: ".next a" }).capture();
    expect(site.paths()).toEqual(["/1", "/2"]);
  });
});

describe("quarantine", () => {
  test.each([
    [waitingRoom, "nothing matches mustMatch (ul.items)"],
    [{ status: 500, body: listing(1) }, "status 500"],
    ["", "the body is empty"],
  ])("%j is kept apart, and the last good snapshot stays", async (answer, reason) => {
    const site = await serve({ "/1": listing(1) });
    const project = projectOf({ url: `${site.url}/{page}`, mustMatch: "ul.items" });
    await project.capture({ now: 1 });
    site.routes["/1"] = answer;
    expect((await project.capture({ now: 2 })).ok).toBe(false);
    expect(statesOf({ pages: await project.run(({ store }) => listSnapshots(store)) })).toEqual(["good", reason]);
  });

  test("mending mustMatch releases a page that is seen again", async () => {
    const site = await serve({ "/": listing(1) });
    const project = projectOf({ url: site.url, mustMatch: ".itmes" });
    await project.capture();
    project.configure({ sources: [{ id: "shop", url: site.url, mustMatch: ".items" }] });
    expect((await project.capture()).pages).toMatchObject([{ isNew: false, quarantined: null }]);
    expect(await project.run(({ store }) => listSnapshots(store))).toMatchObject([{ quarantined: null }]);
  });

  test.each([
    [waitingRoom, null],
    [listing("Come back later"), "a soft block"],
  ])("a ruling by hand holds whenever the same bytes come again", async (body, ruling) => {
    const site = await serve({ "/": body });
    const project = projectOf({ url: site.url, mustMatch: ".items" });
    const { pages } = await project.capture();
    await project.run(({ store }) => setQuarantine(store, pages[0].id, ruling, true));
    expect((await project.capture()).pages).toMatchObject([{ isNew: false, quarantined: ruling }]);
    site.routes["/"] = listing(2);
    expect((await project.capture()).ok).toBe(true);
    site.routes["/"] = body;
    expect((await project.capture()).pages).toMatchObject([{ isNew: true, quarantined: ruling }]);
  });
});
