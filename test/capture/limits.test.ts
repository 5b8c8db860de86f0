import { closeSync, openSync, writeSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { harEntry, harOf, importFile, listing, Project, projectOf, serve } from "./support.ts";

const megabyte = 1024 * 1024;
const inHeap = (project, mb, ...words) => project.sweepgate(words, { NODE_OPTIONS: `--max-old-space-size=${mb}` });

test("tags that are never closed are refused at a depth, in a capture and when only `next` reads them", async () => {
  const site = await serve({ "/": "<div>".repeat(40_000) });
  const cause = expect.stringContaining("nested over 4,096 deep");
  expect((await projectOf({ url: site.url, mustMatch: "li" }).capture()).pages).toMatchObject([{ quarantined: cause }]);
  expect(await projectOf({ url: site.url, next: "a" }).capture()).toMatchObject({ error: cause });
});

test("17 MB of items, or of one inlined picture, are searched in a heap of 256 MB", async () => {
  const items = Array.from(
    { length: 225_000 },
    (_, n) => `<li class="item"><a href="/p/${n}">Item ${n}</a><span>${n}</span></li>`,
  );
  const project = projectOf({ mustMatch: "ul ~ p.end" }).write({
    "saved/items.html": `<ul>${items.join("\n")}</ul><p class="end">`,
    "saved/picture.html": `<ul><img src="data:image/png;base64,${"A".repeat(17 * megabyte)}"></ul><p class="end">`,
  });
  const { stdout, stderr } = await inHeap(project, 256, "import", "saved", "--source", "shop");
  expect(stdout + stderr).toBe("Imported 2 snapshots into shop.");
});

test("a HAR's video is skipped, though it is larger than the heap", async () => {
  const project = projectOf({ maxSize: "1mb" });
  const entries = [
    harEntry("https://shop.example/a.mp4", { mimeType: "video/mp4", text: "@" }),
    harEntry("https://shop.example/big", "x".repeat(2 * megabyte)),
    harEntry("https://shop.example/", listing(1)),
  ];
  const [before, after] = harOf(...entries).split("@");
  const file = openSync(project.at("a.har"), "w");
  for (const part of [before, ...Array(80).fill("A".repeat(megabyte)), after]) writeSync(file, part);
  closeSync(file);
  const { stdout, stderr } = await inHeap(project, 64, "import", "a.har", "--source", "shop", "--json");
  expect(JSON.parse(stdout || JSON.stringify(stderr))).toMatchObject({
    added: 1,
    skipped: { notDocument: 1, tooLarge: 1 },
  });
});

test("a file that unpacks past maxSize is skipped", async () => {
  const bomb = Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(megabyte, "a"))));
  expect((await importFile(new Project().write({ "a.html.gz": bomb }), "a.html.gz")).skipped).toEqual(["tooLarge"]);
});

test("a config that the heap cannot hold is refused, with the limit", async () => {
  const project = new Project().write({ "sweepgate.yaml": `sources:\n${"  - id: shop\n".repeat(390_000)}` });
  expect(await inHeap(project, 256, "snapshots")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/over the limit of 1\.\d MB.*larger heap/),
  });
});
