import { once } from "node:events";
import { createServer } from "node:net";
import { gzipSync } from "node:zlib";
import { load } from "cheerio";
import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseTree } from "../../src/capture/tree.ts";
import { bytes, listing, projectOf, redirect, serve } from "./support.ts";

const typed = (type, body, headers = {}) => ({ headers: { "content-type": type, ...headers }, body });
const json = (value, headers) => typed("application/json", JSON.stringify(value), headers);
const captureOf = async (routes, source = {}) => projectOf({ url: (await serve(routes)).url, ...source }).capture();

describe("answers that only a forgiving client reads", () => {
  /** Sends these bytes for each request, in two pieces, on a connection that stays open. */
  async function serveBytes(answerTo) {
    const server = createServer({ noDelay: true }, (socket) => {
      socket.on("error", () => {});
      socket.on("data", (request) => {
        const answer = Buffer.from(answerTo(request.toString("latin1")), "latin1");
        socket.write(answer.subarray(0, 20), () => setTimeout(() => socket.write(answer.subarray(20)), 5));
      });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    return `http://127.0.0.1:${server.address().port}`;
  }
  const withLines = (lines) => `HTTP/1.1 200 OK\r\n${lines}\r\nContent-Length: 5\r\n\r\nitems`;

  test.each([
    ["20 KB of headers", withLines(`Content-Security-Policy: ${"a".repeat(20_000)}`)],
    ["a space before the colon", withLines("P3P : x")],
    ["a folded header", withLines("X-Note: a\r\n\tb")],
    ["a line that is no header", withLines("no colon\r\nBad Name: 1")],
    ["bare line feeds", withLines("A: b").replaceAll("\r", "")],
    ["two equal lengths", withLines("Content-Length: 5")],
    ["a control byte in a cookie", withLines("Set-Cookie: a=b\x01c")],
    ["early hints", `HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n${withLines("A : b")}`],
    ["chunks and a length", withLines("Transfer-Encoding: chunked").replace("items", "5\r\nitems\r\n0\r\n\r\n")],
  ])("%s", async (_, answer) => {
    const result = await projectOf({ url: await serveBytes(() => answer) }).capture();
    expect(result).toMatchObject({ ok: true, pages: [{ text: "items" }] });
  });

  test("two lengths that differ fail the capture", async () => {
    const url = await serveBytes(() => withLines("Content-Length: 3"));
    expect(await projectOf({ url }).capture()).toMatchObject({ ok: false, pages: [] });
  });

  test.each([
    ["UTF-8", Buffer.from("서울")],
    ["EUC-KR", iconv.encode("서울", "euc-kr")],
  ])("a cookie in %s goes back as the same bytes", async (_, value) => {
    const cookie = `area=${value.toString("latin1")}`;
    const site = await serve({ "/": redirect("/list", 302, { "set-cookie": cookie }), "/list": listing(1) });
    await projectOf({ url: site.url, headers: { "x-city": "서울" } }).capture();
    expect(site.requests.at(-1).headers).toMatchObject({ cookie, "x-city": Buffer.from("서울").toString("latin1") });
  });
});

describe("encodings", () => {
  const russian = iconv.encode(listing("Новые альбомы и синглы этой недели"), "windows-1251");
  test.each([
    ["ISO-2022-JP", typed("text/html; charset=ISO-2022-JP", "\x1b$BF|K\\\x1b(B"), "日本"],
    ["x-user-defined", typed("text/html; charset=x-user-defined", bytes("a", [0x80])), "a\uf780"],
    ["the last of two types", typed(["text/html; charset=utf-8", "text/html; charset=cp1251"], russian), "Новые"],
    ["a charset before a bare type", typed(["text/html; charset=cp1251", "text/html"], russian), "Новые"],
    [
      "a feed that quotes a page",
      typed("text/xml", `<rss>${" ".repeat(99)}<meta charset="cp1251"/>앨범</rss>`),
      "앨범",
    ],
    ["one stray byte in declared UTF-8", typed("text/html; charset=utf-8", bytes("Album ", [0xa9])), "Album"],
  ])("%s is read", async (_, answer, text) => {
    expect((await captureOf({ "/": answer })).pages).toMatchObject([
      { quarantined: null, text: expect.stringContaining(text) },
    ]);
  });

  test.each(["text/html", "text/html; charset=utf-8"])("windows-1251 as %s waits for its encoding", async (type) => {
    const routes = { "/": typed(type, russian) };
    expect((await captureOf(routes)).pages[0].quarantined).toContain("Give its source an `encoding`");
    expect((await captureOf(routes, { encoding: "windows-1251" })).ok).toBe(true);
  });
});

describe("XML", () => {
  test.each(["application/rss+xml", "text/html"])("a feed served as %s is read as XML", async (type) => {
    const feed = (next) =>
      typed(type, `<?xml version="1.0"?><rss><channel><atom:link ${next}/><item><pubDate/></item></channel></rss>`);
    const routes = { "/": feed('rel="next" href="/2"'), "/2": feed('rel="self"') };
    for (const next of ["atom\\:link[rel=next]", "link[rel=next]"]) {
      const result = await captureOf(routes, { mustMatch: "channel > item > pubDate", next });
      expect(result).toMatchObject({ ok: true, pages: { length: 2 } });
    }
  });

  test("an empty title does not swallow the next link, and a link may be an element's text", async () => {
    const feed = (inner) => typed("application/atom+xml", `<feed><title/>${inner}<entry/></feed>`);
    const routes = { "/": feed('<link rel="next" href="/2"/>'), "/2": feed("<more>/3</more>"), "/3": feed("") };
    expect((await captureOf(routes, { next: "link[rel=next], more" })).pages).toHaveLength(3);
  });
});

test("selectors find in HTML what cheerio finds, however broken it is", () => {
  const tags = [
    "div",
    "p",
    "a href=1",
    "b",
    "table",
    "tr",
    "td",
    "li class=x",
    "select",
    "template",
    "svg",
    "title",
    "body id=b",
  ];
  const piece = fc.constantFrom("text", "<!--c-->", ...tags.flatMap((tag) => [`<${tag}>`, `</${tag.split(" ")[0]}>`]));
  const selectors = [
    "*",
    "tbody > tr",
    "li.x + li",
    "b a[href]",
    "p:contains(text)",
    "#b > :last-child",
    "div:has(b):last",
    ":root",
  ];
  const agrees = (pieces) => {
    const html = `<!doctype html>${pieces.join("")}`;
    const [ours, theirs] = [parseTree(html, { isXml: false, withText: true }), load(html).root()];
    const names = (nodes) => [...nodes].map(({ name, parent }) => `${parent.name?.replace("#root", "") ?? ""}>${name}`);
    for (const selector of selectors) expect(names(ours.find(selector))).toEqual(names(theirs.find(selector)));
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 25, size: "max" }), agrees), { seed: 1, numRuns: 300 });
});

describe("cursors", () => {
  const odd = 'a+b/c=&"${HOME}';
  /** An API that refuses any cursor that it did not give. Its last page is empty. */
  const api =
    (cursorOf, [first, second] = [odd, "z"]) =>
    (request) => {
      const page = [undefined, first, second].indexOf(cursorOf(request));
      return page < 0
        ? { status: 400 }
        : json({ items: page < 2 ? [page] : [], next_cursor: [first, second][page] ?? null });
    };
  const inQuery = (query) => new URLSearchParams(query).get("after") ?? undefined;

  test.each([
    ["the url", { url: "/?after={cursor}&n=1" }, api(({ url }) => inQuery(url.slice(1)))],
    ["a form", { body: "n=1&after={cursor}" }, api(({ body }) => inQuery(body))],
    ["a JSON body", { body: { after: "{cursor}" } }, api(({ body }) => JSON.parse(body).after ?? undefined)],
    [
      "a JSON body, as a number",
      { body: { after: "{cursor}" } },
      api(({ body }) => JSON.parse(body).after ?? undefined, [7, 9]),
    ],
    ["a header", { headers: { "x-after": "{cursor}" } }, api(({ headers }) => headers["x-after"])],
  ])("a cursor goes in %s", async (_, { url = "/", ...source }, route) => {
    const site = await serve({ "/": route });
    const result = await projectOf({
      url: site.url + url,
      next: "$.next_cursor",
      mustMatch: "$.items[*]",
      ...source,
    }).capture();
    expect(result).toMatchObject({ ok: true, doubt: undefined, pages: { length: 2 } });
  });

  test("a first value is sent, a long number keeps its digits, and a cursor that repeats is the end", async () => {
    const site = await serve({ "*": ({ url }) => `{"items":["${url}"],"next":1374004777531007833}` });
    await projectOf({ url: `${site.url}/?mark={cursor:*}`, next: "$.next" }).capture();
    expect(site.paths()).toEqual(["/?mark=*", "/?mark=1374004777531007833"]);
  });

  test("a token is never requested as a URL", async () => {
    const site = await serve({ "/": json({ next_cursor: "dXNlcjp/VMDYx==" }) });
    expect((await projectOf({ url: site.url, next: "$.next_cursor" }).capture()).error).toContain("Put {cursor} in");
    expect(site.paths()).toEqual(["/"]);
  });

  test.each([
    [
      "$.links[?@.rel == 'next'].href",
      json({
        links: [
          { rel: "self", href: "/" },
          { rel: "next", href: "/2" },
        ],
      }),
    ],
    ["$['@odata.nextLink']", json({ "@odata.nextLink": "/2" })],
    ["$.hydra:view.0.next-page", json({ "hydra:view": [{ "next-page": "/2" }] })],
    ["Link: rel=next", json([1], { link: '</9>; rel="last", </2?a=1,2>; rel="next"' })],
    ["[rel=next]", json([1], { link: ["</>; rel=first", "</2>; rel=next"] })],
  ])("next: %s", async (next, first) => {
    expect(await captureOf({ "/": first, "/2": json([2]) }, { next })).toMatchObject({
      ok: true,
      pages: { length: 2 },
    });
  });
});

describe("paging that may have stopped early", () => {
  test.each([
    ["nothing on the first page matches next", { next: ".nxet" }, { "/": listing(1) }],
    ["leads to no other page", { next: "a" }, { "/": '<a href="javascript:go(2)">2</a>' }],
    ["it names a next page", {}, { "/": json([1], { link: "</2>; rel=next" }) }],
    ["it names a next page", { next: "a" }, { "/": '<a href="/2">2</a>', "/2": '<link rel="next" href="/3">' }],
    ["a later one leads to", { next: "a" }, { "/": '<a href="/2">2</a>', "/2": '<a href="/">1</a><a href="/3">3</a>' }],
    ["only repeats the first", { body: "p={page}" }, { "/": listing(1) }],
  ])("%s", async (doubt, source, routes) => {
    expect(await captureOf(routes, source)).toMatchObject({ ok: true, doubt: expect.stringContaining(doubt) });
  });

  test("the command says so", async () => {
    const site = await serve({ "/": listing(1) });
    const { stdout } = await projectOf({ url: site.url, next: ".nxet" }).sweepgate(["capture"]);
    expect(stdout).toContain("It may have more pages: nothing on the first page matches next (.nxet)");
  });
});

describe("pages that only lead to the listing", () => {
  const refresh = (content) => `<meta http-equiv="Refresh" content="${content}">`;
  test.each([
    ["a meta refresh", refresh("0; URL='/list'")],
    ["a refresh with a comma and a delay", `${refresh("3,url=./list")}<p>Moving on. <a href="/list">Go</a>`],
    ["a Refresh header", { headers: { refresh: "0; url=/list" } }],
    [
      "a frameset",
      '<frameset rows="0,*"><frame src="about:blank"><frame src="/list"><noframes>Old</noframes></frameset>',
    ],
    ["a lone iframe", '<title>Shop</title><iframe src="/list"></iframe>'],
  ])("%s is followed", async (_, stub) => {
    const { pages } = await captureOf({ "/": stub, "/list": listing(1) });
    expect(pages).toMatchObject([{ url: expect.stringMatching(/\/list$/), text: listing(1), quarantined: null }]);
  });

  test.each([
    ["reloads itself", refresh("5")],
    ["ends a session", refresh("1800; url=/out")],
    ["refreshes only without scripts", `<noscript>${refresh("0; url=/out")}</noscript>`],
    ["has a frame too", '<iframe src="/out"></iframe>'],
  ])("a listing that %s is kept", async (_, extra) => {
    expect((await captureOf({ "/": extra + listing(1) })).pages).toMatchObject([
      { text: extra + listing(1), quarantined: null },
    ]);
  });

  test.each([
    ['<script>window.location.href = "/list"</script>', "has a script that goes on to /list"],
    ["<body onload=\"location.replace('/list')\">Wait", "has a script that goes on to /list"],
    ['<frameset><frame src="/menu"><frame src="/list"></frameset>', "it only frames /menu"],
  ])("%s is refused with its cause", async (stub, cause) => {
    expect((await captureOf({ "/": stub })).pages[0].quarantined).toContain(cause);
  });

  test("a refresh obeys robots.txt, and cannot go on for ever", async () => {
    const routes = { "/": refresh("0;/b"), "/b": refresh("0;/") };
    expect((await captureOf(routes)).error).toContain("more than 10 times");
    expect((await captureOf({ ...routes, "/robots.txt": "User-agent: *\nDisallow: /b" })).error).toContain("disallows");
  });

  test("a file that is served packed is stored as its document, unless the parser wants it packed", async () => {
    const site = await serve({ "/feed.xml.gz": typed("application/x-gzip", gzipSync("<tv><programme/></tv>")) });
    const source = { url: `${site.url}/feed.xml.gz` };
    expect((await projectOf({ ...source, mustMatch: "tv > programme" }).capture()).pages).toMatchObject([
      { text: "<tv><programme/></tv>", quarantined: null, headers: { "content-type": "application/xml" } },
    ]);
    const { pages } = await projectOf({ ...source, unpack: false }).capture();
    expect(pages).toMatchObject([{ quarantined: null, bytes: gzipSync("<tv><programme/></tv>").length }]);
  });
});
