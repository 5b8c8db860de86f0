import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { maskUrls } from "../../src/core/model/secrets.ts";
import { withId } from "../../src/core/model/snapshot.ts";
import { saveCapture } from "../../src/store/snapshots.ts";
import { exportSnapshots } from "../support/export.ts";
import { adapter, harEntry, harOf, importFile, listing, Project, projectOf, serve } from "./support.ts";

/** Every secret below holds this. */
const marker = /s3cr3t/i;
const json = (value, headers) => ({
  headers: { "content-type": "application/json", ...headers },
  body: JSON.stringify(value),
});

/** An export holds all that the store does of a snapshot. */
async function exportOf(project) {
  await project.run((context) => exportSnapshots(context, {}, project.at("out.warc")));
  return readFileSync(project.at("out.warc"), "latin1");
}

test.each([
  "?access_token=s3cr3t",
  "?a=1&apiKey=s3cr3t%2Fab&b=2",
  "?serviceKey=s3cr3t",
  "?user=me&password=s3cr3t",
  ";jsessionid=s3cr3t?page=2",
  "?X-Amz-Signature=s3cr3t0123456789abcdef",
  "?key=AIzaS3cr3t0123456789",
  "#id_token=s3cr3t",
  "?back=%2Fa%3Fpage%3D1%26auth_token%3Ds3cr3t",
  "/eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.s3cr3t",
])("%s is masked, once", (rest) => {
  const masked = maskUrls(`https://shop.example/list${rest}: it failed`);
  expect(masked).toMatch(/^https:\/\/shop.example\/list.*REDACTED.*: it failed$/);
  expect(masked).not.toMatch(marker);
  expect(maskUrls(masked)).toBe(masked);
});

test.each([
  "?pageToken=CAoQAA12345",
  "?key=title&keyword=password",
  "?token=ETH&secret=Y",
  "?api_key=${KEY}",
  "?key=%EC%95%A8%EB%B2%94",
])("%s is no secret", (rest) => expect(maskUrls(`https://shop.example/${rest}`)).toBe(`https://shop.example/${rest}`));

test("a HAR's tokens reach neither the store nor an export, wherever they stand", async () => {
  const asJson = (value) => ({ mimeType: "application/json", text: JSON.stringify(value) });
  const project = new Project().write({
    "a.har": harOf(
      harEntry("https://shop.example/", `${listing(1)}<script>boot("s3cr3t-bearer", "s3cr3t-cookie-0123456")</script>`),
      harEntry("https://shop.example/session", asJson({ data: { accessToken: "s3cr3t-reply" }, roles: ["admin"] })),
      harEntry("https://shop.example/login", "<p>Welcome, s3cr3t", {
        request: { postData: { text: "id=me&pwd=s3cr3t" } },
      }),
      harEntry(
        "https://shop.example/api?access_token=s3cr3t/url",
        asJson({ items: [{ token: "Bitcoin" }], next: "/api?access_token=s3cr3t%2Furl", csrf_token: "s3cr3t-csrf" }),
        {
          headers: { "X-Auth-Token": "s3cr3t", Link: "</api?api_key=s3cr3t>; rel=next" },
          request: {
            headers: [{ name: "Authorization", value: "Bearer s3cr3t-bearer" }],
            cookies: [{ name: "connect.sid", value: "s3cr3t-cookie-0123456" }],
          },
        },
      ),
    ),
  });
  const result = await importFile(project, "a.har");
  expect(result.skipped).toEqual(["login", "login"]);
  expect(JSON.parse(result.texts[1]).items).toEqual([{ token: "Bitcoin" }]);
  expect(JSON.stringify(result) + (await exportOf(project))).not.toMatch(marker);
  expect((await project.sweepgate(["import", "a.har", "--source", "shop"])).stdout).toContain(
    "2 already in the store.\nSkipped 2 replies to a login",
  );
});

test("a WARC's request shows what its page must not keep", async () => {
  const record = (type, block) =>
    `WARC/1.0\r\nWARC-Type: ${type}\r\nWARC-Target-URI: https://shop.example/\r\nWARC-Date: 2026-08-05T00:00:00Z\r\nContent-Length: ${block.length}\r\n\r\n${block}\r\n\r\n`;
  const warc =
    record("response", `HTTP/1.1 200 OK\r\nServer: a\r\n\r\n${listing("s3cr3t-key")}`) +
    record("request", "GET / HTTP/1.1\r\nX-Api-Key: s3cr3t-key\r\n\r\n");
  expect((await importFile(new Project().write({ "a.warc": warc }), "a.warc")).texts).toEqual([
    expect.stringMatching(/<li>REDACTED-\w{8}<\/li>/),
  ]);
});

test("a key that an API repeats is followed, and neither stored nor shown", async () => {
  const site = await serve({
    "/1": ({ headers }) =>
      headers["if-none-match"]
        ? { status: 304 }
        : json({ echo: "s3cr3t-env-0123456789", next: "/2?api_key=s3cr3t-url" }, { etag: "1" }),
    "/2?api_key=s3cr3t-url": json({ next: "/3?api_key=s3cr3t-url" }),
    "/3": (_, response) => void response.destroy(),
  });
  const project = projectOf(
    { url: `${site.url}/1?api_key=s3cr3t-url`, headers: { "x-app": "${SHOP_KEY}" }, next: "$.next" },
    { SHOP_KEY: "s3cr3t-env-0123456789" },
  );
  for (const result of [await project.capture(), await project.capture()]) {
    expect(result).toMatchObject({ pages: { length: 2 }, error: expect.stringContaining("/3?api_key=REDACTED") });
    expect(JSON.stringify(result) + (await exportOf(project))).not.toMatch(marker);
  }
});

test("a parser that logs in is recorded without its tokens, and replays; a wrong token does not", async () => {
  const site = await serve({
    "/": json({ login: "/login?api_key=s3cr3t-url" }),
    "/login?api_key=s3cr3t-url": json({ access_token: "s3cr3t-reply" }, { "x-csrf-token": "s3cr3t-csrf" }),
    "/price?t=s3cr3t-reply&token=s3cr3t-own": ({ body }) => (body === "s3cr3t-csrf" ? "10" : { status: 403 }),
  });
  const parser = (own, factor) => `export default async (page) => {
    const login = await fetch(new URL(JSON.parse(page.text).login, page.url));
    const url = new URL("/price?t=" + (await login.json()).access_token + "&token=${own}", page.url);
    return [{ id: 1, price: ${factor} * (await (await fetch(url, { method: "POST", body: login.headers.get("x-csrf-token") })).json()) }];
  };`;
  const project = projectOf({ url: `${site.url}/?api_key=s3cr3t-url`, record: true });
  project.commit("first", { "adapter.mjs": adapter, "parse.mjs": parser("s3cr3t-own", 1) });
  expect((await project.capture()).pages[0].responses.map(({ status }) => status)).toEqual([200, 200]);
  expect(await exportOf(project)).not.toMatch(marker);

  const report = await project.write({ "parse.mjs": parser("s3cr3t-own", 100) }).sweep();
  expect(report.groups[0].values).toMatchObject([{ before: 10, after: 1000 }]);
  const wrong = await project.write({ "parse.mjs": parser("undefined", 1) }).sweep();
  expect(wrong.verdict).not.toBe("pass");
});

test("an export masks what an earlier release stored", async () => {
  const project = new Project();
  await project.run(async ({ store }) => {
    const facts = {
      source: "shop",
      status: 200,
      capturedAt: 1,
      bytes: 1,
      encoding: null,
      screenshot: null,
      responses: [],
      quarantined: null,
    };
    const page = withId({
      ...facts,
      url: "https://shop.example/?token=s3cr3t",
      headers: { "x-auth-token": "s3cr3t" },
      blob: await store.blobs.put(Buffer.from("a")),
    });
    saveCapture(store, { source: "shop", at: 1, error: null, reachedMaxPages: false, snapshots: [page.id] }, [page]);
  });
  expect(await exportOf(project)).not.toMatch(marker);
});
