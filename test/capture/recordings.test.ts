import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { listSnapshots } from "../../src/store/snapshots.ts";
import { bytes, harEntry, importFile, listing, projectOf } from "./support.ts";

function cacheEntry(folder, path, { status = 200, body = listing(path), pack = (content) => content } = {}) {
  const url = `https://shop.example/${path}`;
  const files = {
    meta: `{'url': '${url}', 'method': 'GET', 'status': ${status}, 'response_url': '${url}', 'timestamp': 1785888000.25}`,
    pickled_meta: bytes([0x80, 4, 0x95]),
    request_headers: "Accept: text/html\r\nAuthorization: Bearer dummy0token0value",
    request_body: "",
    response_headers: "Content-Type: text/html\r\nContent-Encoding: gzip\r\nSet-Cookie: sid=dummy1cookie1value1",
    response_body: gzipSync(body),
  };
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [`cache/${folder}/${name}`, pack(content)]));
}

test("Scrapy's HTTP cache gives its pages, with their URLs and times, and none of its secrets", async () => {
  const project = projectOf({}).write({
    ...cacheEntry("shop/0a/0a1", "a", { body: listing("Hello dummy0token0value") }),
    ...cacheEntry("shop/0b/0b1", "b", { pack: gzipSync }),
    ...cacheEntry("shop/0c/0c1", "moved", { status: 301 }),
  });
  const { added, texts, skipped } = await importFile(project, "cache");
  expect(added.map(({ url, capturedAt }) => [url, capturedAt])).toEqual(
    ["a", "b"].map((path) => [`https://shop.example/${path}`, 1785888000250]),
  );
  expect([texts[1], skipped]).toEqual([listing("b"), ["notSuccessful"]]);
  expect(JSON.stringify([added, texts])).not.toContain("dummy");

  project.write({ "cache/shop/0a/0a1/meta": "{" });
  await expect(importFile(project, "cache")).rejects.toThrow("its `meta` is not as Scrapy writes it");
});

const request = { method: "GET", uri: "https://shop.example/" };
const vcr =
  "interactions:\n- request:\n    method: GET\n    uri: https://shop.example/\n  response:\n    body: {string: hi}\n";

test.for(
  Object.entries({
    "vcr.yaml": vcr,
    "windows.yaml": bytes([0xff, 0xfe], Buffer.from(vcr.replaceAll("\n", "\r\n"), "utf16le")),
    "packed.yaml.gz": gzipSync(vcr),
    "ruby.yml": "---\nhttp_interactions:\n- request:\n    method: get\n  response:\n    status:\n      code: 200\n",
    "betamax.json": JSON.stringify({ http_interactions: [{ request, response: {} }] }),
    "nock.json": JSON.stringify([{ scope: request.uri, method: "GET", response: "hi", rawHeaders: [] }], null, 2),
    "burp.xml":
      "<items><item><method><![CDATA[GET]]></method><request base64='true'>R0VU</request><response/></item></items>",
    "flows.txt": "90:8:response;0:}7:request;30:6:method;3:GET,7:headers;0:]}}",
    "01_c.txt": "GET https://shop.example/ HTTP/1.1\r\nHost: shop.example\r\n\r\n",
    "page.meta.json": JSON.stringify({ statusCode: 200, headers: { "content-type": "text/html" } }),
    "headers.txt": "Accept: */*\nCookie: session=dummy\n",
    "state.json": JSON.stringify({
      cookies: [{ name: "sid", value: "dummy", domain: "shop.example", httpOnly: true }],
    }),
    "cookies.txt": "# Netscape HTTP Cookie File\n",
    "cache.sqlite": "SQLite format 3\0",
    "entry.pkl": bytes([0x80, 4, 0x95, 1, 0]),
  }),
)("%s is refused, and nothing is stored", async ([name, content]) => {
  const project = projectOf({}).write({ [name]: content });
  await expect(importFile(project, name)).rejects.toThrow(`${name} is no page`);
  expect(await project.run(({ store }) => listSnapshots(store))).toEqual([]);
});

test("pages that only speak of such things are pages, and a HAR with keys of its own is a HAR", async () => {
  const pages = {
    "in/docs.html": `<pre>${vcr}Authorization: Bearer YOUR_KEY</pre>`,
    "in/bakery.json": JSON.stringify({ status: "ok", response: { cookie: "oat", cookies: [{ value: 3 }] } }),
    "in/links.json": JSON.stringify({ items: [{ links: [{ href: "/1", method: "GET" }] }], headers: ["Name"] }),
  };
  const har = { log: { _recordingName: "shop", entries: [harEntry("https://shop.example/", listing(1))] } };
  const project = projectOf({}).write({ ...pages, "in/polly.json": JSON.stringify(har) });
  expect((await importFile(project, "in")).texts.sort()).toEqual([...Object.values(pages), listing(1)].sort());
  expect((await importFile(projectOf({ unpack: false }).write({ "a.yaml": vcr }), "a.yaml")).texts).toEqual([vcr]);
});
