import { readFileSync, rmSync, utimesSync } from "node:fs";
import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { WARCParser } from "warcio";
import { blobsOf, withId } from "../../src/core/model/snapshot.ts";
import { fixturesOf } from "../../src/jobs/snapshots/fixtures.ts";
import { listCaptures, listSnapshots, saveCapture } from "../../src/store/snapshots.ts";
import { exportSnapshots } from "../support/export.ts";
import { parseJsonLines } from "../support/folder.ts";
import { bytes, importFile, listing, Project, projectOf } from "./support.ts";

describe("files", () => {
  test("a folder's pages get their URLs and their text, as one capture", async () => {
    const project = projectOf({ url: "https://shop.example/list/events?page={page}" }).write({
      "saved/a b.HTM": iconv.encode('<meta charset="euc-kr">똠방', "euc-kr"),
      "saved/deep/resaved.php": '<meta charset="shift_jis">똠방',
      "saved/windows.html": bytes([0xff, 0xfe], Buffer.from("똠방", "utf16le")),
      "saved/empty.html": "",
      "saved/logo.png": "png",
      "saved/.DS_Store": "hidden",
    });
    const { added, texts, skipped } = await importFile(project, "saved");
    expect(added.map(({ url }) => url.replace("https://shop.example/list/", ""))).toEqual([
      "a%20b.HTM",
      "deep/resaved.php",
      "windows.html",
    ]);
    expect(texts.map((text) => text.slice(-2))).toEqual(["똠방", "똠방", "똠방"]);
    expect(skipped).toEqual(["noBody", "notDocument"]);

    utimesSync(project.at("saved/windows.html"), 1, 1);
    expect(await importFile(project, "saved")).toMatchObject({ added: [], known: 3 });
    expect(await project.run(({ store }) => listCaptures(store))).toMatchObject([{ snapshots: { length: 3 } }]);
    expect((await importFile(project, "saved", { source: "shop", at: 5 })).added).toHaveLength(3);
    expect((await importFile(project, "saved", { source: "shop", at: 5 })).added).toEqual([]);
  });

  test("a page that lost its encoding with its headers is quarantined, and one stray byte is not", async () => {
    const project = new Project().write({
      "saved/a.html": iconv.encode(listing("새 앨범"), "euc-kr"),
      "saved/b.html": iconv.encode(listing("Café"), "windows-1252"),
      "saved/c.html": bytes(listing("새 앨범"), [0xec]),
    });
    const garbled = expect.stringContaining("--encoding");
    expect((await importFile(project, "saved")).added).toMatchObject(
      [garbled, garbled, null].map((quarantined) => ({ quarantined })),
    );
    expect(await importFile(project, "saved/a.html", { source: "shop", encoding: "euc-kr" })).toMatchObject({
      added: [{ quarantined: null }],
      texts: [listing("새 앨범")],
    });
    project.configure({ sources: [{ id: "saved", files: "saved/a.html" }] });
    await expect(project.run((context) => fixturesOf(context, context.config.sources[0]))).rejects.toThrow("not UTF-8");
  });

  test("importing again under a mended mustMatch releases the page", async () => {
    const project = projectOf({ mustMatch: ".itmes" }).write({ "a.html": listing(1) });
    expect((await importFile(project, "a.html")).added[0].quarantined).toContain(".itmes");
    await importFile(project.configure({ sources: [{ id: "shop", mustMatch: ".items" }] }), "a.html");
    expect(await project.run(({ store }) => listSnapshots(store))).toMatchObject([{ quarantined: null }]);
  });

  test("from the command line: import, list, show, release, verify", async () => {
    const project = projectOf({ mustMatch: ".items" }).write({ "a.html": listing(1), "b.html": "\x1b[2JPlease wait" });
    const run = (...words) => project.sweepgate(words);
    expect(await run("import", "a.html")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("Add --source"),
    });
    const imported = await run(
      "import",
      "a.html",
      "b.html",
      "--source",
      "shop",
      "--at",
      "2026/8/5 3:00",
      "--base-url",
      "https://shop.example/x",
    );
    expect(imported.stdout).toContain("Imported 2 snapshots into shop.\n1 quarantined");

    const [good, blocked] = parseJsonLines((await run("snapshots", "--json")).stdout);
    expect(good).toEqual({
      id: expect.any(String),
      source: "shop",
      url: "https://shop.example/x/a.html",
      status: 200,
      capturedAt: "2026-08-04T18:00:00.000Z",
      bytes: listing(1).length,
      quarantined: null,
    });
    expect((await run("snapshots", "show", blocked.id.slice(0, 8))).stdout).toContain("\\u001b[2JPlease wait");
    await run("snapshots", "release", blocked.id);
    await project.run(({ store }) => rmSync(store.blobs.pathOf(listSnapshots(store)[1].blob)));
    const verified = await run("snapshots", "verify");
    expect(verified).toMatchObject({ exitCode: 2, stdout: expect.stringContaining("b.html: The blob") });
    await run(...verified.stdout.split("\n").at(-1).split(" ").slice(1));
    expect((await run("snapshots", "--quarantined")).stdout).toMatch(/^\w{8} .*b\.html {2}quarantined: damaged$/);
  });
});

describe("WARC", () => {
  function record(path, head, body, type = "response") {
    const block = bytes(`HTTP/1.1 ${head.replaceAll("\n", "\r\n")}\r\n\r\n`, body);
    const fields = `WARC-Type: ${type}\r\nWARC-Target-URI: <https://shop.example/${path}>\r\nWARC-Date: 2026-08-05T00:00:00Z`;
    return bytes(`WARC/1.0\r\n${fields}\r\nContent-Length: ${block.length}\r\n\r\n`, block, "\r\n\r\n");
  }
  const ok = "200 OK\nContent-Type: text/html";
  const zipped = gzipSync("<p>both");
  const records = [
    record(
      "chunked",
      `${ok}\nTransfer-Encoding: chunked\nSet-Cookie: session=crumb`,
      "3\r\n<p>\r\n6;x\r\nchunks\r\n0\r\n\r\n",
    ),
    record("not-chunked", `${ok}\nTransfer-Encoding: chunked`, "face value\r\n"),
    record(
      "both",
      `${ok}\nTransfer-Encoding: chunked\nContent-Encoding: gzip`,
      bytes(`${zipped.length.toString(16)}\r\n`, zipped, "\r\n0\r\n\r\n"),
    ),
    record("not-zipped", `${ok}\nContent-Encoding: gzip`, "<p>plain"),
    record("korean", `${ok}; charset=euc-kr`, [0x8c, 0x63, 0xb9, 0xe6]),
    record("again", ok, "", "revisit"),
    record("moved", "302 Found\nLocation: /", "moved"),
    record("a.css", "200 OK\nContent-Type: text/css", "p {}"),
    record("half-chunked", `${ok}\nTransfer-Encoding: chunked`, "ff\r\n<p>half"),
    record("half-zipped", `${ok}\nContent-Encoding: gzip`, zipped.subarray(0, 15)),
    record("half", `${ok}\nContent-Length: 999`, "<p>half"),
  ];
  const texts = ["<p>chunks", "face value\r\n", "<p>both", "<p>plain", "똠방"];
  const skipped = ["revisit", "notSuccessful", "notDocument", "damaged", "damaged", "damaged"];

  test.each([
    ["a.warc", bytes(...records)],
    ["a.WARC.GZ", bytes(...records.map((each) => gzipSync(each)))],
    ["whole.gz", gzipSync(bytes(...records))],
  ])("every real body of %s is imported, and the rest is counted", async (name, content) => {
    const result = await importFile(new Project().write({ [name]: content }), name);
    expect(result).toMatchObject({ texts, skipped });
    expect(result.added[0]).toMatchObject({
      url: "https://shop.example/chunked",
      capturedAt: Date.parse("2026-08-05"),
    });
    expect(result.added[0].headers).toEqual({ "content-type": "text/html" });
  });

  test.each([
    ["in a body", bytes(records[0], records[1].subarray(0, -10))],
    [
      "in a record that is skipped",
      bytes(records[0], record("a", "404 No\nServer: a", "Not found", "metadata").subarray(0, -10)),
    ],
    ["in a header", bytes(records[0], records[1].subarray(0, 30))],
    ["in its gzip", bytes(gzipSync(records[0]), gzipSync(records[1]).subarray(0, 60))],
  ])("a crawl that was cut short %s gives its whole records", async (_, content) => {
    const project = new Project().write({ "a.warc": content });
    expect(await importFile(project, "a.warc")).toMatchObject({ texts: ["<p>chunks"], skipped: ["damaged"] });
  });
});

describe("HAR", () => {
  const entry = (path, status, content, headers = []) => ({
    startedDateTime: "2026-08-05T09:00:00.000+09:00",
    request: { url: `https://me:hunter2@shop.example/${path}`, headers: [{ name: "Cookie", value: "crumb" }] },
    response: { status, headers, content: { mimeType: "text/html; charset=euc-kr", ...content } },
  });
  const entries = [
    entry("text", 200, { text: "똠방" }, [{ name: "Set-Cookie", value: "crumb" }]),
    entry("base64", 200, { text: "jGO55g==", encoding: "base64" }),
    entry("cached", "304", { text: "똠방", size: "6" }),
    entry("no-body", 200, {}),
    entry("failed", 0, {}),
    entry("a.js", 200, { text: "1", mimeType: "text/javascript" }),
    { request: {} },
  ];
  const har = JSON.stringify({ log: { version: "1.2", entries } }, null, 2);

  test.each([
    ["a.har", har],
    ["windows.HAR", `\ufeff${har.replaceAll("\n", "\r\n")}`],
    ["utf16.har", Buffer.from(`\ufeff${har}`, "utf16le")],
    ["a.har.gz", gzipSync(har)],
    ["renamed.json", har],
    ["renamed-utf16.json", Buffer.from(`\ufeff${har}`, "utf16le")],
  ])("every real body of %s is imported, and the rest is counted", async (name, content) => {
    const result = await importFile(new Project().write({ [name]: content }), name);
    expect(result).toMatchObject({
      texts: ["똠방", "똠방", "똠방"],
      skipped: ["noBody", "notSuccessful", "notDocument", "damaged"],
    });
    expect(JSON.stringify(result)).not.toMatch(/crumb|hunter2/);
  });

  test.each([
    ["a.har", har.slice(0, -200), "not valid HAR"],
    ["a.har", "{}", "no log.entries"],
    ["a.warc", "<html>", "does not start as a WARC"],
  ])("a broken %s imports nothing", async (name, content, message) => {
    const project = new Project().write({ [name]: content });
    await expect(importFile(project, name)).rejects.toThrow(message);
    expect(await project.run(({ store }) => listSnapshots(store))).toEqual([]);
  });
});

describe("export", () => {
  async function exported(name) {
    const project = new Project();
    await project.run(async (context) => {
      const { store } = context;
      const put = (text) => store.blobs.put(Buffer.from(text));
      const page = async (source, capturedAt, text, more) =>
        withId({
          source,
          url: "${SHOP}/목록?key=${KEY}",
          status: 200,
          headers: { "content-type": "text/html; charset=euc-kr", link: "a\nb", empty: "" },
          capturedAt,
          blob: await put(text),
          bytes: Buffer.byteLength(text),
          encoding: "utf-8",
          screenshot: null,
          responses: [],
          quarantined: null,
          ...more,
        });
      const detail = {
        method: "POST",
        url: "https://shop.example/d",
        requestBody: "ab",
        status: 404,
        headers: {},
        blob: await put("none"),
      };
      const good = await page("가게", 1001, "똠방", { screenshot: await put("png"), responses: [detail] });
      const blocked = await page("가게", 3003, "", { status: 503, quarantined: "status 503" });
      const other = await page("other", 1001, "other", { encoding: null });
      const captures = [
        [1001, [good]],
        [2002, [good]],
        [3003, [blocked]],
        [1001, [other]],
      ];
      for (const [at, pages] of captures) {
        saveCapture(
          store,
          { source: pages[0].source, at, error: null, reachedMaxPages: at === 2002, snapshots: [pages[0].id] },
          pages,
        );
      }
      saveCapture(store, { source: "other", at: 4004, error: "it failed", reachedMaxPages: false, snapshots: [] }, []);
      await exportSnapshots(context, {}, project.at(name));
    });
    return { project, content: readFileSync(project.at(name)) };
  }

  const contentsOf = (project) =>
    project.run(async ({ store }) => ({
      snapshots: listSnapshots(store),
      captures: listCaptures(store).map(({ id: _, ...capture }) => capture),
      blobs: await Promise.all(
        listSnapshots(store)
          .flatMap(blobsOf)
          .map((hash) => store.blobs.get(hash)),
      ),
    }));

  test.each(["a.warc", "a.warc.gz"])("%s brings back every snapshot and capture, once", async (name) => {
    const { project, content } = await exported(name);
    const elsewhere = new Project().write({ [name]: content });
    await importFile(elsewhere, name, {});
    expect((await importFile(elsewhere, name, {})).added).toEqual([]);
    expect(await contentsOf(elsewhere)).toEqual(await contentsOf(project));
  });

  test("another reader finds the responses, with their true charset", async () => {
    const responses = [];
    for await (const record of new WARCParser([(await exported("a.warc.gz")).content])) {
      if (record.warcType === "response")
        responses.push([record.httpHeaders.headers.get("content-type"), await record.contentText()]);
    }
    expect(responses).toContainEqual(["text/html; charset=utf-8", "똠방"]);
    expect(responses).toHaveLength(4);
  });

  test("an export that is cut short or altered is refused whole", async () => {
    const text = (await exported("a.warc")).content.toString();
    for (const damaged of [
      text.slice(0, text.lastIndexOf("WARC/1.1")),
      text.slice(0, -50),
      text.replace("똠방", "똠밤"),
    ]) {
      await expect(importFile(new Project().write({ "a.warc": damaged }), "a.warc", {})).rejects.toThrow(
        "Nothing was imported",
      );
    }
  });
});
