import { brotliCompressSync, deflateRawSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Web } from "../../src/capture/web.ts";
import { captureSources } from "../../src/jobs/snapshots/capture.ts";
import { DiskFullError } from "../../src/store/disk.ts";
import { listCaptures, listSnapshots } from "../../src/store/snapshots.ts";
import { listing, Project, projectOf, redirect, serve } from "./support.ts";

const eucKr = Buffer.from([0x8c, 0x63, 0xb9, 0xe6]);
const packed = (coding, body) => ({ headers: { "content-encoding": coding }, body });

describe("bodies", () => {
  test.each([
    ["in the header", { headers: { "content-type": "text/html; charset=EUC-KR" }, body: eucKr }, {}],
    ["in a meta tag", Buffer.concat([Buffer.from('<meta charset="euc-kr">'), eucKr]), {}],
    ["by the source", { headers: { "content-type": "text/html; charset=utf-8" }, body: eucKr }, { encoding: "CP949" }],
    [
      "nowhere, in JSON",
      { headers: { "content-type": "application/json" }, body: '["<meta charset=euc-kr>똠방"]' },
      {},
    ],
    ["nowhere, under gzip", packed("gzip", gzipSync("똠방")), {}],
    ["nowhere, under brotli", packed("br", brotliCompressSync("똠방")), {}],
    ["nowhere, under bare deflate", packed("deflate", deflateRawSync("똠방")), {}],
  ])("the text is right with its encoding named %s", async (_, answer, source) => {
    const site = await serve({ "/": answer });
    const { pages } = await projectOf({ url: site.url, ...source }).capture();
    expect(pages[0].text).toContain("똠방");
    expect(pages[0].headers).not.toHaveProperty("content-encoding");
  });

  const megabyte = gzipSync(Buffer.alloc(1024 * 1024));
  function drip(_, response) {
    const timer = setInterval(() => response.write("x"), 50);
    response.on("close", () => clearInterval(timer));
  }
  function hangUp(_, response) {
    response.writeHead(200, { "content-length": 1000 }).write("half", () => response.destroy());
  }
  test.each([
    ["gzip cut short", packed("gzip", gzipSync(listing("x".repeat(999))).subarray(0, 50)), {}, "cut short"],
    ["brotli cut short", packed("br", brotliCompressSync(listing("abc".repeat(999))).subarray(0, 30)), {}, "cut short"],
    ["gzip that unpacks to 1 GB", packed("gzip", Buffer.concat(Array(1024).fill(megabyte))), {}, "limit of 20 MB"],
    ["a plain body over maxSize", "x".repeat(3000), { maxSize: "2kb" }, "Raise maxSize"],
    ["a drip", drip, { timeout: "300ms" }, "Raise timeout"],
    ["a dropped connection", hangUp, {}, "closed"],
    ["an endless redirect", redirect("/"), {}, "more than 10 times"],
    ["a redirect to FTP", redirect("ftp://127.0.0.1/"), {}, "not an http or https URL"],
  ])("%s fails the capture and stores nothing", async (_, answer, source, message) => {
    const site = await serve({ "/": answer });
    const project = projectOf({ url: site.url, robots: false, ...source });
    expect(await project.capture()).toMatchObject({ ok: false, error: expect.stringContaining(message) });
    expect(await project.run(({ store }) => listSnapshots(store))).toEqual([]);
  });
});

describe("requests", () => {
  test("method, headers, body, dates and secrets are sent, and no secret is stored", async () => {
    const secret = `p"ss w&rd'/1`;
    const site = await serve({
      "/list": redirect(`/list2?again=${encodeURIComponent(secret)}`, 307),
      "/list2": { headers: { "set-cookie": "session=crumb", "x-echo": secret }, body: listing(1) },
    });
    const project = projectOf(
      {
        url: `${site.url.replace("//", "//me:${PASSWORD}@")}/list?on={date}&to={date+1mo:YYMMDD}&key=\${KEY}`,
        headers: { "X-Key": "${KEY}" },
        body: { key: "${KEY}", day: "{date-1d:D/M}" },
      },
      { KEY: secret, PASSWORD: "hunter2" },
    );
    const result = await project.capture({ now: Date.parse("2025-12-31T15:30Z") });

    const [, first, second] = site.requests;
    expect(first.url).toBe("/list?on=2026-01-01&to=260201&key=p%22ss%20w&rd%27/1");
    expect([second.method, JSON.parse(second.body)]).toEqual(["POST", { key: secret, day: "31/12" }]);
    expect(second.headers).toMatchObject({
      "x-key": secret,
      "content-type": "application/json",
      authorization: `Basic ${btoa("me:hunter2")}`,
      "user-agent": expect.stringMatching(/Sweepgate\/\d/),
    });
    expect(result.pages[0]).toMatchObject({ url: `${site.url}/list2?again=\${KEY}`, headers: { "x-echo": "${KEY}" } });
    expect(JSON.stringify(result)).not.toMatch(/hunter2|crumb/);

    site.routes["/list"] = redirect("/list");
    expect((await project.capture()).error).toContain("&key=${KEY}: it redirects");
  });

  test("a missing variable stops the run before any request", async () => {
    const site = await serve({ "/": listing(1) });
    const sources = [
      { id: "a", url: site.url },
      { id: "b", url: site.url, headers: { key: "${UNSET}" } },
    ];
    await expect(new Project({ sources }).capture()).rejects.toThrow("${UNSET}, which is not set");
    expect(site.requests).toEqual([]);
  });

  test("a redirect keeps cookies, turns a POST into a GET, and may be raw UTF-8", async () => {
    const site = await serve({
      "/": redirect(Buffer.from("/상품?이름=앨범").toString("latin1"), 302, { "set-cookie": ["a=1", "b=2"] }),
      [encodeURI("/상품?이름=앨범")]: ({ method, headers }) => `${method} ${headers.cookie}`,
    });
    const { pages } = await projectOf({ url: site.url, body: "q=1", headers: { cookie: "age=19" } }).capture();
    expect(pages[0].text).toBe("GET age=19; a=1; b=2");
  });

  test("another origin gets neither a source's headers nor its body", async () => {
    const other = await serve({ "*": listing(2) });
    const site = await serve({
      "/moved": redirect(`${other.url}/moved`),
      "/linked": `<a href="${other.url}/linked">next</a>`,
      "/posted": redirect(`${other.url}/posted`, 307),
    });
    const headers = { "x-key": "literal", accept: "${KEY}", cookie: "a=1", "accept-language": "ko" };
    const sources = [
      { id: "moved", url: `${site.url}/moved`, headers },
      { id: "linked", url: `${site.url}/linked`, headers, next: "a" },
      { id: "posted", url: `${site.url}/posted`, body: "key=${KEY}" },
    ];
    const results = await new Project({ sources }, { KEY: "secret" }).run((context) => captureSources(context));
    expect(other.paths().sort()).toEqual(["/linked", "/moved"]);
    expect(JSON.stringify(other.requests)).not.toMatch(/literal|secret|a=1/);
    expect(other.requests.at(-1).headers["accept-language"]).toBe("ko");
    expect(results[2].error).toContain("another origin");
  });

  test.each([
    ["a redirect", (inner) => ({ "/": redirect(inner) })],
    ["a redirect by name", (inner) => ({ "/": redirect(inner.replace("127.0.0.1", "localhost")) })],
    ["a next link", (inner) => ({ "/": `<a href="${inner}">next</a>` })],
    ["its robots.txt", (inner) => ({ "/robots.txt": redirect(inner) })],
  ])("a public host cannot lead to loopback by %s", async (_, routes) => {
    const inner = await serve({ "*": "inner" });
    const site = await serve(routes(inner.url), "127.0.0.2");
    const source = await projectOf({ url: site.url, next: "a" }).run(({ config }) => config.sources[0]);
    const reachOf = (address) => (address === "127.0.0.2" ? "public" : "loopback");
    const web = new Web({ at: 0, variables: {}, environment: {}, reachOf });
    const walk = web.walk(web.visit(source), { usualPages: 0, take: async () => true }).finally(() => web.close());
    await expect(walk).rejects.toThrow("may not lead to a private or loopback address");
    expect(inner.requests).toEqual([]);
  });

  test("proxy variables are obeyed", async () => {
    const site = await serve({ "/": "direct" });
    const proxy = await serve({ [`${site.url}/`]: "proxied" });
    const textWith = async (environment) => (await projectOf({ url: site.url }, environment).capture()).pages[0].text;
    expect(await textWith({ HTTP_PROXY: proxy.url })).toBe("proxied");
    expect(await textWith({ http_proxy: proxy.url, NO_PROXY: "127.0.0.1" })).toBe("direct");
  });

  test.each([
    ["etag", '"v1"', "if-none-match"],
    ["last-modified", "Wed, 01 Jan 2020 00:00:00 GMT", "if-modified-since"],
  ])("with %s an unchanged page is not sent again, and paging goes on", async (name, value, condition) => {
    const first = { headers: { [name]: value }, body: '<a href="/2">next</a>' };
    const site = await serve({
      "/": ({ headers }) => (headers[condition] === value ? { status: 304 } : first),
      "/2": "a",
    });
    const project = projectOf({ url: site.url, next: "a" });
    await project.capture();
    site.routes["/2"] = "b";
    const { pages } = await project.capture();
    expect(site.requests.at(-2).headers[condition]).toBe(value);
    expect(pages.map(({ status, isNew }) => [status, isNew])).toEqual([
      [200, false],
      [200, true],
    ]);
  });
});

describe("politeness", () => {
  test.each([
    ["User-agent: *\nDisallow: /", "disallows"],
    ["\ufeffuser-agent: sweepgate\r\ndisallow: /%7Eshop\r\n\r\nUser-agent: *\r\nAllow: /", "disallows"],
    ["User-agent: *\nDisallow: /\nAllow: /~shop$", null],
    ["User-agent: other\nDisallow: /", null],
    [{ status: 403 }, null],
    [{ status: 503 }, "answered 503"],
    [{ status: 429 }, "answered 429"],
    [redirect("/rules"), "disallows"],
  ])("robots.txt %j", async (robots, error) => {
    const site = await serve({ "/robots.txt": robots, "/rules": "User-agent: *\nDisallow: /", "/~shop": listing(1) });
    expect((await projectOf({ url: `${site.url}/~shop` }).capture()).error).toEqual(
      error && expect.stringContaining(error),
    );
    expect(site.paths().includes("/~shop")).toBe(!error);
    expect((await projectOf({ url: `${site.url}/~shop`, robots: false }).capture()).ok).toBe(true);
  });

  test("sources on one host share its robots.txt and its delay", async () => {
    const site = await serve({ "/robots.txt": "", "*": ({ url }) => url });
    const sources = ["a", "b", "c"].map((id) => ({ id, url: `${site.url}/${id}`, delay: "60ms" }));
    await new Project({ sources }).run((context) => captureSources(context));
    const pauses = site.requests.slice(1).map(({ at }, index) => at - site.requests[index].at);
    expect(pauses.map((ms) => ms >= 59)).toEqual([true, true, true]);
  });

  test("a passing fault is tried again, no sooner than Retry-After asks", async () => {
    const answers = [{ status: 429, headers: { "retry-after": "1" } }, { status: 502 }, listing(1)];
    const site = await serve({ "/": () => answers.shift() });
    expect((await projectOf({ url: site.url, retries: 2, robots: false }).capture()).ok).toBe(true);
    expect(site.requests[1].at - site.requests[0].at).toBeGreaterThan(990);
  });

  test("a long Retry-After ends the host's requests instead of being waited for", async () => {
    const site = await serve({ "/": { status: 503, headers: { "retry-after": "3600" } } }, "127.0.0.4");
    const project = projectOf({ url: site.url, retries: 2 });
    expect((await project.capture()).pages[0].quarantined).toBe("status 503");
    expect((await project.capture()).error).toContain("Retry-After");
    expect(site.paths()).toEqual(["/"]);
  });

  test("a host that never answers delays no other, and an abort saves nothing of it", async () => {
    const silent = await serve({ "*": () => undefined });
    const quick = await serve({ "/": listing(1) });
    const stalled = Array.from({ length: 30 }, (_, index) => ({ id: `s${index}`, url: silent.url, timeout: "1h" }));
    await new Project({ sources: [...stalled, { id: "quick", url: quick.url }] }).run(async (context) => {
      const stop = new AbortController();
      const onProgress = ({ done }) => done === 1 && stop.abort();
      await expect(captureSources(context, undefined, { signal: stop.signal, onProgress })).rejects.toThrow("abort");
      expect(listCaptures(context.store).map(({ source }) => source)).toEqual(["quick"]);
    });
  });
});

test("a nearly full disk stops the capture before any request", async () => {
  const site = await serve({ "/": listing(1) });
  await expect(projectOf({ url: site.url, minFree: "99999999gb" }).capture()).rejects.toThrow(DiskFullError);
  expect(site.requests).toEqual([]);
});
