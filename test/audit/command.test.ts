import { existsSync } from "node:fs";
import { load } from "cheerio";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { addFinding } from "../../build/audit/job/add-finding.js";
import { scheduledAudit } from "../../build/audit/job/audit.js";
import { withLocalExecutor } from "../../build/jobs/parsing/executor.js";
import { listAudits } from "../../build/store/audits.js";
import { Folder } from "../support/folder.ts";
import { key, seeing, serve, serveGemini, serveModel } from "./endpoint.ts";
import { contextIn } from "./shops.ts";

const hostile = "<!channel> <img src=x onerror=alert(1)> | ]]>\u001b[31m";
const card = (title, attribute = "") =>
  `<li><a href="/${title.length}" ${attribute}>${title.replaceAll("<", "&lt;")}</a><p>$10</p></li>`;

/** The parser asks the shop for a detail only on the page that tells it to. */
const adapter = `export default () => async (page) => {
  const stock = page.text.includes("ask-stock") ? await (await fetch(new URL("/stock", page.url))).json() : {};
  return [...page.text.matchAll(/data-sku="(.*?)">(.*?)</g)].map(([, sku, name]) => ({ sku, name, ...stock }));
};`;

async function project(sources, audit) {
  const loads = [];
  const origin = await serve(({ url }, response) => {
    loads.push(url);
    const listing = `<ul>${card(`Album ${loads.length}`, 'data-sku="secret-sku"')}${card(hostile)}</ul>`;
    const [status, type, body] = {
      "/shop": [200, "text/html", listing],
      "/asks": [200, "text/html", `<ul class="ask-stock">${card("Towel", 'data-sku="1"')}</ul>`],
      "/stock": [200, "application/json", '{"soldOut":true}'],
      "/blank": [200, "text/html", "<html><body></body></html>"],
      "/blocked": [403, "text/html", listing],
      "/data": [200, "application/json", "[]"],
    }[url] ?? [404, "text/plain", "none"];
    response.writeHead(status, { "content-type": type }).end(body);
  });
  const config = {
    timezone: "UTC",
    parser: { adapter: "adapter.mjs" },
    capture: { delay: "0", robots: false },
    sources: sources.map((id) => ({ id, url: `${origin}/${id}`, record: id === "asks" })),
    audit,
  };
  return { loads, folder: new Folder({ "sweepgate.yaml": stringify(config), "adapter.mjs": adapter }) };
}

test("a model gets only the screenshot of the load that was parsed, and its findings are marked as its own", async () => {
  const endpoint = await serveModel(seeing("Album 1", hostile));
  const model = { url: `${endpoint.url}/`, name: "vision" };
  const { folder, loads } = await project(["shop", "blocked"], { reader: "model", second: "layout", model });
  const { exitCode, stdout } = await folder.sweepgate(["audit", "shop", "--out", "out"], { SWEEPGATE_MODEL_KEY: key });

  const { findings, counts } = folder.json("out/report.json");
  expect([exitCode, counts.matched]).toEqual([2, 1]);
  expect(findings).toMatchObject([{ kind: "missing", title: hostile, modelLabelled: true }]);
  expect(loads.filter((url) => url === "/shop")).toHaveLength(1);
  expect(JSON.stringify(endpoint.requests)).not.toMatch(/secret-sku|Album 1|127\.0\.0\.1/);

  expect(stdout).toContain("]]>\\u001b[31m");
  for (const page of ["index.html", "shop/index.html", "shop/page-1.source.html"]) {
    const $ = load(folder.read(`out/${page}`));
    expect([$("img, script").length, $.text()]).toEqual([0, expect.stringContaining("img src=x onerror")]);
  }
  const context = await contextIn(folder);
  expect(await addFinding(context, findings[0].id)).toMatchObject({ expect: { name: hostile }, labelledBy: "model" });
  await addFinding(context, findings[0].id);
  expect(folder.read("golden/golden.yaml").match(/- id:/g)).toHaveLength(1);
});

test("a scheduled audit calls blank, blocked and unread pages unverifiable, and goes on to the rest", async () => {
  const audit = { second: "file", readings: "readings.yaml", skip: "gone" };
  const { folder } = await project(["blank", "blocked", "data", "shop", "asks", "gone"], audit);
  folder.write({ "readings.yaml": "pages: [{ source: asks, items: [{ title: Towel, soldOut: no }] }]" });
  const context = await contextIn(folder);
  const summary = await withLocalExecutor(context, (executor) => scheduledAudit(context, executor));
  expect(summary.lines).toEqual([
    expect.stringMatching(/^mismatched: asks.*no sold-out mark/),
    expect.stringMatching(/^unverifiable: blank.*Neither the reader nor the build/),
    expect.stringMatching(/^unverifiable: blocked.*status 403/),
    expect.stringMatching(/^unverifiable: data.*audit\.skip/),
    expect.stringMatching(/^unverifiable: shop.*no reading of page 1/),
  ]);
  expect(existsSync(`${summary.folder}/blocked/page-1.png`)).toBe(true);
  expect(listAudits(context.store, 9)).toMatchObject([{ verdict: "fail", folder: summary.folder }]);
});

test("when Gemini refuses the key, every page is unverifiable after one call", async () => {
  const endpoint = await serveGemini(seeing("Album 1"));
  const model = { url: endpoint.url, name: "vision" };
  const { folder } = await project(["shop", "asks"], { reader: "model", second: "layout", model });
  const { exitCode, stdout } = await folder.sweepgate(["audit", "--json"], { SWEEPGATE_MODEL_KEY: "expired" });
  const refused = { kind: "unverifiable", detail: expect.stringContaining("Check SWEEPGATE_MODEL_KEY") };
  expect(JSON.parse(stdout).findings).toMatchObject([refused, refused]);
  expect([exitCode, endpoint.requests.length]).toEqual([3, 1]);
});

test("a placeholder that is copied as printed is no label", async () => {
  const { folder } = await project([]);
  const { exitCode, stderr } = await folder.sweepgate(["golden", "add", "06c5c6a6", "--set", "period.startsAt=VALUE"]);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("in place of FIELD and VALUE")]);
});
