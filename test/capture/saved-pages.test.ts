import { utimesSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { execaSync } from "execa";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { launchChromium } from "../../src/capture/chromium.ts";
import { dayMs } from "../../src/core/snapshots/retention.ts";
import { pruneStore } from "../../src/jobs/snapshots/prune.ts";
import { listCaptures, listSnapshots } from "../../src/store/snapshots.ts";
import { bytes, harEntry, harOf, importFile, listing, Project, projectOf } from "./support.ts";

const page = listing("새 앨범");
const python = (project, ...words) => execaSync("python3", words, { cwd: project.path });
const mhtml = (encoding, body) =>
  `MIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\tboundary="b"\r\n\r\n--b\r\nContent-Type: text/html; charset=euc-kr\r\n` +
  `Content-Transfer-Encoding: ${encoding}\r\n\r\n${body}\r\n--b--\r\n`;
const inBase64 = mhtml("base64", iconv.encode(page, "euc-kr").toString("base64"));

test.each([
  ["a.html.gz", gzipSync(page)],
  ["misnamed.html", gzipSync(page)],
  ["a.html.br", brotliCompressSync(page)],
  ["a.mht", inBase64],
  ["line-feeds.mhtml", inBase64.replaceAll("\r", "")],
  ["a.mhtml.gz", gzipSync(inBase64)],
  [
    "curl.txt",
    bytes(
      "HTTP/2 302 \r\nlocation: /a\r\n\r\nHTTP/2 200 \r\ncontent-type: text/html; charset=euc-kr\r\n\r\n",
      iconv.encode(page, "euc-kr"),
    ),
  ],
])("%s gives the document inside", async (name, content) => {
  const result = await importFile(projectOf({ mustMatch: ".items li" }).write({ [`saved/${name}`]: content }), "saved");
  expect(result).toMatchObject({ texts: [page], added: [{ quarantined: null }] });
});

test.each([
  ["a.html.xz", bytes([0xfd], "7zXZ", [0, 0, 4]), "packed as xz"],
  ["a.html.gz", gzipSync(page).subarray(0, 30), "cut short"],
  ["a.mhtml", inBase64.slice(0, -20), "cannot be unwrapped"],
  ["moved.html", '<meta http-equiv="refresh" content="0; url=/list">', "it only redirects to /list"],
])("%s is refused with its cause", async (name, content, cause) => {
  expect((await importFile(new Project().write({ [name]: content }), name)).added[0].quarantined).toContain(cause);
});

test("what Chromium saves: MHTML with a frame, and its views of JSON and of a source", async () => {
  const project = projectOf({});
  const browser = await launchChromium(project.environment);
  const answers = {
    "/events": ["text/html; charset=utf-8", `<title>가게 목록</title>\n<p>이벤트</p><iframe src="/inner"></iframe>`],
    "/inner": ["text/html; charset=utf-8", page],
    "/api": ["application/json", '{"title":"<b>앨범</b> & more"}'],
  };
  try {
    const tab = await browser.newPage();
    await tab.route("**", (route) => {
      const [contentType, body] = answers[new URL(route.request().url()).pathname] ?? ["text/plain", ""];
      return route.fulfill({ contentType, body });
    });
    await tab.goto("https://shop.example/events?page=2");
    const { data } = await (await tab.context().newCDPSession(tab)).send("Page.captureSnapshot");
    await tab.goto("https://shop.example/api");
    project.write({ "a.mhtml": data, "api.html": await tab.content(), "plain.html": `<p>a &amp; b</p>\n<p>c</p>` });
    await tab.unroute("**");
    await tab.goto(`view-source:file://${project.at("plain.html")}`);
    project.write({ "source.html": await tab.content() });
  } finally {
    await browser.close();
  }
  expect((await importFile(project, "api.html")).texts).toEqual([answers["/api"][1]]);
  expect((await importFile(project, "source.html")).texts).toEqual([project.read("plain.html")]);
  project.configure({ sources: [{ id: "shop", mustMatch: ".items li:contains(새 앨범)" }] });
  expect(await importFile(project, "a.mhtml")).toMatchObject({
    added: [{ url: "https://shop.example/events?page=2", quarantined: null }],
    texts: [expect.stringContaining("<p>이벤트</p>")],
  });
});

test("a Safari archive gives its page and its URL", async () => {
  const project = new Project().write({ page: iconv.encode(page, "euc-kr") });
  const main =
    '{"WebResourceData": open("page", "rb").read(), "WebResourceMIMEType": "text/html", "WebResourceTextEncodingName": "EUC-KR", "WebResourceURL": "https://shop.example/a"}';
  python(
    project,
    "-c",
    `import plistlib; plistlib.dump({"WebMainResource": ${main}}, open("a.webarchive", "wb"), fmt=plistlib.FMT_BINARY)`,
  );
  expect(await importFile(project, "a.webarchive")).toMatchObject({
    texts: [page],
    added: [{ url: "https://shop.example/a" }],
  });
});

test.each(["saved", "saved.zip", "saved.tar.gz"])(
  '"Web page, complete" in %s is one page, with its URL',
  async (name) => {
    const project = new Project().write({
      "saved/Shop.html": `<!DOCTYPE html>\n<!-- saved from url=(0031)https://shop.example/list?page=2 -->\n${page}`,
      "saved/Shop_files/app.js.download": "track()",
      "saved/Shop_files/ads/saved_resource.html": "<p>Buy",
      "saved/Laden.htm": `<html><!--\n Page saved with SingleFile \n url: https://laden.example/ \n saved date: x\n-->${page}`,
      "saved/Laden-Dateien/frame.htm": "<p>Buy",
      "saved/old_files/a.html": page,
    });
    if (name !== "saved") python(project, "-m", name.endsWith("zip") ? "zipfile" : "tarfile", "-c", name, "saved");
    const { added, skipped } = await importFile(project, name);
    expect(added.map(({ url }) => url)).toEqual([
      "https://laden.example/",
      "https://shop.example/list?page=2",
      expect.stringContaining("old_files/a.html"),
    ]);
    expect(skipped).toEqual(["pagePart", "pagePart", "pagePart"]);
  },
);

test("a zip with an archive gives only that archive's pages, and Playwright's bodies are found beside it", async () => {
  const har = harOf(
    harEntry("https://shop.example/a", { _file: "ab12.html" }),
    harEntry("https://shop.example/b", { _file: "../secret.html" }),
  );
  const project = new Project().write({ "in/har.har": har, "in/ab12.html": page, "secret.html": "no" });
  python(project, "-m", "zipfile", "-c", "a.zip", "in", "secret.html");
  expect(await importFile(project, "a.zip")).toMatchObject({ texts: [page], skipped: ["noBody"] });
});

test("a folder gives every file that is no asset, and an office file stays whole", async () => {
  const project = new Project().write({
    "in/a.pdf": bytes("%PDF-1.4\n", [0, 0xff]),
    "in/b.ics": "BEGIN:VCALENDAR",
    "in/c.css": "p {}",
  });
  python(project, "-m", "zipfile", "-c", "in/d.xlsx", "in/b.ics");
  const { added, skipped } = await importFile(project, "in");
  expect(added.map(({ url, quarantined }) => [url.slice(-4), quarantined])).toEqual([
    [".pdf", null],
    [".ics", null],
    ["xlsx", null],
  ]);
  expect(skipped).toEqual(["notDocument"]);
});

test("each entry of an archive counts for retention at its own time", async () => {
  const month = (number) => new Date(Date.UTC(2025, number, 15)).toISOString();
  const entries = (...instants) =>
    harOf(...instants.map((at) => harEntry(`https://shop.example/${at}`, listing(at), { at })));
  const project = new Project({ keep: { daily: 1, monthly: 12 } }).write({
    "year.har": entries(...Array.from({ length: 12 }, (_, number) => month(number))),
    "midnight.har": entries("2026-01-15T23:59:00+09:00", "2026-01-16T00:01:00+09:00"),
  });
  for (const name of ["year.har", "midnight.har"]) await importFile(project, name);
  await project.run(async (context) => {
    expect(listCaptures(context.store)).toHaveLength(13);
    expect(await pruneStore(context)).toMatchObject({ snapshots: 1 });
    expect(listSnapshots(context.store)[0].capturedAt).toBe(Date.parse(month(1)));
  });
});

test("an import that is one capture stays while the month of any of its pages does", async () => {
  const project = new Project({ keep: { daily: 1, monthly: 3 } }).write({
    "old/a.html": listing(1),
    "old/b.html": listing(2),
    "new.html": listing(3),
  });
  for (const [name, day] of [
    ["old/a.html", 10],
    ["old/b.html", 40],
    ["new.html", 41],
  ]) {
    utimesSync(project.at(name), new Date(day * dayMs), new Date(day * dayMs));
  }
  for (const name of ["old", "new.html"]) await importFile(project, name);
  expect(await project.run((context) => pruneStore(context))).toMatchObject({ snapshots: 0 });
});
