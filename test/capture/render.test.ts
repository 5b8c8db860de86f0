import { expect, test } from "vitest";
import { Web } from "../../src/capture/web.ts";
import { captureSources } from "../../src/jobs/snapshots/capture.ts";
import { listing, Project, projectOf, redirect, serve } from "./support.ts";

const slowMachine = { timeout: "60s" };

/** A shop whose HTML holds no item: a script loads them, three at a time. */
function scriptedShop(script) {
  return {
    "/": redirect("/shop/", 302, { "set-cookie": "session=open; Path=/" }),
    "/shop/": `<title>Shop</title><style>li { height: 500px }</style><ul></ul><button>Next</button><script>
      let page = 0;
      async function more(keep) {
        const { items, last } = await (await fetch("items?page=" + ++page)).json();
        const list = document.querySelector("ul");
        list.innerHTML = (keep ? list.innerHTML : "") + items.map((item) => "<li>" + item + "</li>").join("");
        document.querySelector("button").disabled = last;
      }
      more(); ${script}</script>`,
    "/shop/items": ({ url, headers }) => {
      const page = Number(url.at(-1));
      const allowed = headers.cookie === "session=open" && headers["x-key"] === "secret-key";
      const items = allowed && page <= 3 ? [1, 2, 3].map((item) => `앨범 ${page}-${item}`) : [];
      return JSON.stringify({ items, last: page >= 3 });
    },
  };
}

const itemsOf = ({ text }) => text.match(/앨범 \d-\d/g);

test("a script-rendered shop is stored as its DOM with a screenshot, page by page at each click", async () => {
  const site = await serve(scriptedShop('document.querySelector("button").onclick = () => more(false)'));
  const source = { url: site.url, headers: { "x-key": "${KEY}" }, mustMatch: "li", ...slowMachine };
  const project = projectOf(source, { KEY: "secret-key" });
  expect((await project.capture()).pages[0].quarantined).toBe("nothing matches mustMatch (li)");

  project.configure({ sources: [{ id: "shop", ...source, render: { waitFor: "li", click: "button" } }] });
  const { pages, ok } = await project.capture();
  expect(ok).toBe(true);
  expect(pages.map((page) => itemsOf(page)[0])).toEqual(["앨범 1-1", "앨범 2-1", "앨범 3-1"]);
  expect(pages[0]).toMatchObject({ url: `${site.url}/shop/`, status: 200, encoding: "utf-8" });
  const png = await project.run(({ store }) => store.blobs.get(pages[0].screenshot));
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 1280]);
  expect(png.readUInt32BE(20)).toBeGreaterThan(1500);
});

test("scrolling, a POST, and each way in which a rendered page goes wrong", async () => {
  const scrolled = await serve(scriptedShop("onscroll = () => more(true)"));
  const posted = await serve({ "/": ({ method, body }) => listing(`${method} ${body}`) });
  const waiting = await serve({ "/": "<p>Please wait</p>" });
  const gone = await serve({ "/": { status: 404 } });
  const stuck = await serve({ "/": '<p>Hello</p><script src="/a.js"></script>', "/a.js": "for (;;);" });
  const frozen = await serve({ "*": '<a href="/2">Next</a><script>onbeforeunload = () => { for (;;); }</script>' });
  const throttled = await serve({ "/": '<ul></ul><script>fetch("/items")</script>', "/items": { status: 429 } });
  const forbidden = await serve({ "/robots.txt": "User-agent: *\nDisallow: /inner", "/": redirect("/inner") });
  const project = new Project({
    sources: [
      {
        id: "scrolled",
        url: scrolled.url,
        headers: { "x-key": "secret-key" },
        render: { scroll: true },
        ...slowMachine,
      },
      { id: "posted", url: posted.url, body: "q=1", render: true, ...slowMachine },
      { id: "gone", url: gone.url, render: { waitFor: "li" }, ...slowMachine },
      { id: "forbidden", url: forbidden.url, render: true, ...slowMachine },
      { id: "throttled", url: throttled.url, render: true, mustMatch: "ul", ...slowMachine },
      { id: "frozen", url: frozen.url, render: true, next: "a", timeout: "5s" },
      { id: "waiting", url: waiting.url, render: { waitFor: "li" }, timeout: "3s" },
      { id: "stuck", url: stuck.url, render: true, timeout: "1s" },
    ],
  });
  await project.run(async (context) => {
    const patient = ["scrolled", "posted", "gone", "forbidden", "throttled"];
    const [scroll, post, notFound, disallowed, refused] = await captureSources(context, patient);
    const textOf = async ({ pages }) => String(await context.store.blobs.get(pages[0].blob));
    expect(itemsOf({ text: await textOf(scroll) })).toHaveLength(9);
    expect(await textOf(post)).toContain("POST q=1");
    expect(notFound.pages[0].quarantined).toBe("status 404");
    expect(disallowed.error).toContain("robots.txt disallows it");
    expect(refused.pages[0].quarantined).toBe("its own request for /items was answered 429");
    const [unmatched, leaving] = await captureSources(context, ["waiting", "frozen"]);
    expect(unmatched.pages[0].quarantined).toContain("nothing matched render.waitFor (li)");
    const [loading] = await captureSources(context, ["stuck"]);
    expect(loading).toMatchObject({ ok: false, pages: [] });
    expect(leaving.error).toContain("the browser gave up: it was stuck");
  });
});

test("a public page's scripts reach no loopback server, and another origin gets none of its headers", async () => {
  const inner = await serve({ "*": "inner" });
  let connections = 0;
  inner.server.on("connection", () => connections++);
  const cdn = await serve({ "/a.js": "document.title = 'loaded'", "/hop": redirect(`${inner.url}/hop`) }, "127.0.0.3");
  const body = Buffer.concat([
    Buffer.from([0x8c, 0x63, 0xb9, 0xe6]),
    Buffer.from(`<script src="${cdn.url}/a.js"></script><img src="${cdn.url}/hop"><iframe src="${inner.url}"></iframe>
      <script>fetch("${inner.url}/fetch"); new WebSocket("${inner.url.replace("http", "ws")}")</script>`),
  ]);
  const site = await serve({ "/": body }, "127.0.0.2");
  const project = projectOf({ url: site.url, headers: { "x-key": "secret-key" }, encoding: "cp949", ...slowMachine });
  const source = await project.run(({ config }) => config.sources[0]);
  const reachOf = (address) => (address === "127.0.0.1" ? "loopback" : "public");
  const web = new Web({ at: 0, variables: {}, environment: project.environment, reachOf });
  const seen = [];
  const take = async (loaded, _, page) => seen.push([loaded.body, await page.title(), await page.innerText("body")]);
  await web.browse(web.visit(source), { usualPages: 0, take }).finally(() => web.close());

  expect(seen).toEqual([[body, "loaded", expect.stringContaining("똠방")]]);
  expect(connections).toBe(0);
  expect(cdn.requests.map(({ headers }) => headers["x-key"])).toEqual([undefined, undefined]);
});

test("without Chromium only the rendered source fails, and says what to install", async () => {
  const site = await serve({ "/": listing(1) });
  const sources = [
    { id: "plain", url: site.url },
    { id: "rendered", url: site.url, render: true },
  ];
  const project = new Project({ sources }, { SWEEPGATE_CHROMIUM: "no-such-browser" });
  const [plain, rendered] = await project.run((context) => captureSources(context, undefined));
  expect(plain.ok).toBe(true);
  expect(rendered.error).toContain("SWEEPGATE_CHROMIUM names no-such-browser");
});
