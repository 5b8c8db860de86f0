import { load } from "cheerio";
import { expect, test } from "vitest";
import { captureSources } from "../../src/jobs/snapshots/capture.ts";
import { Project, redirect, serve } from "./support.ts";

/** Renders each path of one site as a source, in one browser. */
async function render(routes, settings) {
  const site = await serve(routes);
  const sources = Object.entries(settings).map(([id, render]) => ({
    id,
    url: `${site.url}/${id}`,
    render,
    timeout: "60s",
  }));
  return new Project({ sources }).run(async (context) => {
    const results = (await captureSources(context, undefined)).map(async ({ source, pages: [page], ...result }) => {
      const text = String(await context.store.blobs.get(page.blob));
      const $ = load(text);
      return [
        source,
        {
          ...result,
          ...page,
          text,
          $,
          items: $("li")
            .toArray()
            .map((item) => $(item).text()),
        },
      ];
    });
    return { site, ...Object.fromEntries(await Promise.all(results)) };
  });
}

test("a snapshot holds what the browser shows: shadow roots, slots and frames", async () => {
  const plain =
    '<!DOCTYPE html><html><head><noscript><b>&amp;</b></noscript></head><body><p title="a">&lt;</p><template><i></i></template></body></html>';
  const cookie = `area=${Buffer.from("서울").toString("latin1")}`;
  const { site, shadow, framed, frameset, ...others } = await render(
    {
      "/shadow": `<x-list><li slot="last">slotted</li><li slot="none">unshown</li></x-list>
        <div><template shadowrootmode="closed"><li>declared</li></template></div><input><input type="checkbox"><script>
        document.querySelector("input").value = "9,900"; document.querySelector("[type=checkbox]").click();
        const root = document.querySelector("x-list").attachShadow({ mode: "open" });
        root.innerHTML = '<style>p { color: red }</style><ul><li>open &lt;b></li><x-item></x-item><slot name="last"><li>fallback</li></slot></ul>';
        root.querySelector("x-item").attachShadow({ mode: "closed" }).innerHTML = "<li class=deep>closed</li>";</script>`,
      "/framed":
        '<h1>Shop</h1><iframe src="/deep/list"></iframe><iframe src="/pixel" hidden></iframe><iframe srcdoc="<li>inline</li>"></iframe>',
      "/frameset": '<frameset cols="20%,*"><frame src="/pixel"><frame src="/deep/list"></frameset>',
      "/deep/list": '<ul><li><a href="item?id=1">framed</a><img src="a.png"></li></ul>',
      "/pixel": "<li>other</li>",
      "/plain": redirect("/page", 302, { "set-cookie": cookie }),
      "/page": plain,
      "/api": { headers: { "content-type": "application/json" }, body: '{"a":"<b>"}' },
    },
    { shadow: { waitFor: ".deep" }, framed: { waitFor: "li a" }, frameset: true, plain: true, api: true },
  );
  expect(shadow.items).toEqual(["open <b>", "closed", "slotted", "declared"]);
  expect([shadow.$("input").val(), shadow.$(":checked").length]).toEqual(["9,900", 1]);
  expect(shadow.$("x-list > ul > li")).toHaveLength(2);
  expect([framed.items, frameset.items]).toEqual([
    ["framed", "inline"],
    ["other", "framed"],
  ]);
  expect(framed.$("li a").attr("href")).toBe(`${site.url}/deep/item?id=1`);
  expect([others.plain.text, others.api.text]).toEqual([plain, '{"a":"<b>"}']);
  expect([shadow, framed, frameset].map(({ ok }) => ok)).toEqual([true, true, true]);
  expect(site.requests.find(({ url }) => url === "/page").headers.cookie).toBe(cookie);
});

test("scrolling reaches a pane and a marker above the footer, and says when it has not got all", async () => {
  const growing = (style, most, after = "") => `<!doctype html><style>li { height: 500px }</style>
    <div style="${style}"><ul><li>1<li>2<li>3</ul><hr></div>${after}<script>
    const list = document.querySelector("ul");
    new IntersectionObserver(([{ isIntersecting }]) => {
      if (isIntersecting && list.children.length < ${most}) list.innerHTML += "<li>a<li>b<li>c";
    }).observe(document.querySelector("hr"));</script>`;
  const { pane, footer, endless, virtual } = await render(
    {
      "/pane": growing("height: 400px; overflow: auto", 6),
      "/footer": growing("", 6, '<footer style="height: 3000px"></footer>'),
      "/endless": growing("", 999),
      "/virtual": `<!doctype html><div style="height: 5000px"><ul style="position: fixed"></ul></div><script>
        (onscroll = () => document.querySelector("ul").innerHTML = Array.from({ length: 20 }, (_, n) => "<li>Item " + (n + Math.floor(scrollY / 20))).join(""))()</script>`,
    },
    { pane: { scroll: true }, footer: { scroll: true }, endless: { scroll: 1 }, virtual: { scroll: true } },
  );
  expect([pane, footer]).toMatchObject(Array(2).fill({ items: { length: 6 }, doubt: undefined, ok: true }));
  expect(endless.doubt).toContain("Raise render.scroll");
  expect(virtual.quarantined).toContain("drops its items as it is scrolled");
});
