import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { isComparable } from "../../../src/core/model/trial.ts";
import { openContext } from "../../../src/jobs/context.ts";
import { tryPage } from "../../../src/jobs/setup/try.ts";
import { captureSources } from "../../../src/jobs/snapshots/capture.ts";
import { listSnapshots } from "../../../src/store/snapshots.ts";
import { serve } from "../../builds/support.ts";
import { Folder } from "../../support/folder.ts";

const adapter = `export default async (build) => (await build.import("./parse.mjs")).parse;`;
const parser = `export function parse({ text, url, source, params }) {
  if (text === "bad") return text.price.amount;
  return [{ text, url, source, params, now: new Date() }];
}`;

async function project(sources, files = {}) {
  const folder = new Folder({
    "sweepgate.yaml": `{ timezone: Asia/Seoul, parser: { adapter: a.mjs }, capture: { delay: 0s }, sources: [${sources}] }`,
    "a.mjs": adapter,
    "parse.mjs": parser,
    ...files,
  });
  const context = await openContext(folder.at("sweepgate.yaml"), { ...process.env, SHOP_KEY: "s3cret-key" });
  const trial = (target, request = {}) => tryPage(context, { target, ...request });
  return { folder, context, trial, record: async (...words) => (await trial(...words)).outcome.records[0] };
}

test("a source is fetched and not stored, until it has a snapshot", async () => {
  let served = 0;
  const host = await serve(({ url }, response) => response.end(url === "/robots.txt" ? "" : `visit ${++served}`));
  const { folder, context, trial, record } = await project(
    `{ id: shop, url: "http://${host}/list?page={page}&key=\${SHOP_KEY}", mustMatch: ul }`,
  );
  const fetched = await trial("shop");
  expect(fetched.page).toMatchObject({ from: "fetch", quarantined: "nothing matches mustMatch (ul)" });
  expect(fetched.outcome.records).toMatchObject([{ text: "visit 1" }]);
  expect(JSON.stringify(fetched)).not.toContain("s3cret");
  expect(listSnapshots(context.store)).toEqual([]);
  expect(readdirSync(folder.at("snapshots"))).not.toContain("blobs");

  await captureSources(context, ["shop"]);
  await captureSources(context, ["shop"]);
  expect(await record("shop")).toMatchObject({ text: "visit 3" });
  expect(await record("shop", { fetch: true })).toMatchObject({ text: "visit 4" });
});

test("a URL obeys robots.txt, and gets a source's headers only on that source's host", async () => {
  const echo = ({ url, headers }, response) =>
    response.end(url === "/robots.txt" ? "User-agent: *\nDisallow: /private" : `key ${headers["x-key"]}`);
  const [home, other] = [await serve(echo), await serve(echo)];
  const { trial, record } = await project(
    `{ id: shop, url: "http://${home}/", headers: { x-key: k }, params: { a: 1 } }`,
  );
  expect(await record(`http://${home}/p/2`)).toMatchObject({ text: "key k", source: "shop", params: { a: 1 } });
  expect(await record(`http://${other}/`, { source: "shop" })).toMatchObject({ text: "key undefined", source: "shop" });
  await expect(trial(`http://${home}/private`)).rejects.toThrow(/cannot be fetched.*robots\.txt/);
});

test("a file that is a fixture is parsed as a sweep would parse it", async () => {
  const { folder, record } = await project(
    `{ id: a }, { id: b, files: [{ path: "pages/*", url: "https://b.example/{name}", at: 2026-08-05, params: { n: 2 } }] }`,
    { "pages/(1).html": "one", "pages/(2).html": "둘" },
  );
  expect(await record(folder.at("pages/(2).html"))).toEqual({
    text: "둘",
    url: "https://b.example/(2)",
    source: "b",
    params: { n: 2 },
    now: "2026-08-04T15:00:00.000Z",
  });
});

test("a failure shows the user's own line, and --build runs an older commit", async () => {
  const { folder, record } = await project("{ id: shop, files: page.txt }", {
    "page.txt": "bad",
    "parse.mjs": "export const parse = () => [{ old: true }];",
  });
  folder.commit("Old");
  folder.write({ "parse.mjs": parser });
  const { exitCode, stdout } = await folder.sweepgate(["try", "shop"]);
  expect(exitCode).toBe(2);
  expect(stdout).toMatch(/TypeError: .*\n {2}at parse.mjs:2\n {4}if \(text === "bad"\) return text.price.amount;/);
  expect(await record("shop", { build: "HEAD" })).toEqual({ old: true });
});

test("an adapter outside the build that imports the working tree is warned of before any sweep", async () => {
  const outside = new Folder({ "a.mjs": "" });
  const parser = { adapter: outside.at("a.mjs") };
  const config = JSON.stringify({ timezone: "UTC", parser, sources: [{ id: "shop", files: "page.txt" }] });
  const shop = await project("", { "page.txt": "x", "sweepgate.yaml": config });
  const parserFile = JSON.stringify(shop.folder.at("parse.mjs"));
  outside.write({ "a.mjs": `import { parse } from ${parserFile}; export default () => parse;` });
  const trial = await shop.trial("shop");
  expect(trial.warnings).toEqual([expect.stringContaining("build.import")]);
  expect(isComparable(trial)).toBe(false);
});

test("a page that cannot be found names the way out", async () => {
  const { folder, trial } = await project("{ id: north-shop }", { "empty.html": "" });
  await expect(trial("north-shp")).rejects.toThrow('Did you mean "north-shop"?');
  await expect(trial("shop.example/events")).rejects.toThrow("with its https://");
  await expect(trial("north-shop")).rejects.toThrow("Give it a `url` or `files`");
  await expect(trial("http://")).rejects.toThrow("no valid URL");
  await expect(trial(folder.at("empty.html"))).rejects.toThrow("is empty");
});
