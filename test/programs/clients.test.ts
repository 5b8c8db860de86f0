import { describe, expect, test } from "vitest";
import { chromium, config, items, listing, Scraper, serve } from "./support.ts";

const inPage = `() => [...document.querySelectorAll("li")].map((item) => ({ id: Number(item.id), at: new Date().toISOString() }))`;

/** Each client reads the shop, writes what it read to its own file, and tells the chat. */
const clientsFor = (shop, chat) => ({
  "fetch.mjs": `import { writeFileSync } from "node:fs";
    writeFileSync("fetch.json", await (await fetch("${shop}/api")).text());
    await fetch("${chat}/fetch", { method: "POST", body: "{}" });`,
  "crawlee.mjs": `import { CheerioCrawler } from "@crawlee/cheerio";
    await new CheerioCrawler({
      async requestHandler({ $, pushData, sendRequest }) {
        await pushData($("li").toArray().map((item) => ({ id: Number(item.attribs.id) })));
        await sendRequest({ url: "${chat}/crawlee", method: "POST", body: "{}" });
      },
    }).run(["${shop}/list"]);`,
  "playwright.mjs": `import { writeFileSync } from "node:fs";
    import { chromium } from "playwright-core";
    const page = await (await chromium.launch({ executablePath: "${chromium}" })).newPage();
    await page.goto("${shop}/list");
    writeFileSync("playwright.json", JSON.stringify(await page.evaluate(${inPage})));
    await page.goto("${chat}/playwright");
    process.exit();`,
  "puppeteer.mjs": `import { writeFileSync } from "node:fs";
    import puppeteer from "puppeteer-core";
    const browser = await puppeteer.launch({ executablePath: "${chromium}", args: ["--no-sandbox"], userDataDir: "profile" });
    const page = await browser.newPage();
    await page.goto("${shop}/list");
    writeFileSync("puppeteer.json", JSON.stringify(await page.evaluate(${inPage})));
    await page.goto("${chat}/puppeteer");
    await browser.close();`,
  "clients.py": `import asyncio, json, aiohttp, requests
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

open("requests.json", "w").write(requests.get("${shop}/api").text)
requests.post("${chat}/requests", json={})

async def main():
    async with aiohttp.ClientSession() as session:
        open("aiohttp.json", "w").write(await (await session.get("${shop}/api")).text())
        await session.post("${chat}/aiohttp", json={})
asyncio.run(main())

options = webdriver.ChromeOptions()
for flag in ["--headless", "--no-sandbox"]:
    options.add_argument(flag)
driver = webdriver.Chrome(service=Service("chromedriver"), options=options)
driver.get("${shop}/list")
json.dump(driver.execute_script('return (${inPage})()'), open("selenium.json", "w"))
driver.get("${chat}/selenium")
`,
  "impersonating.py": `from curl_cffi import requests
open("curl_cffi.json", "w").write(requests.get("${shop}/api", impersonate="chrome").text)
requests.post("${chat}/curl_cffi", json={})
`,
  "scrape.sh": `set -e
curl -sS -o curl.json ${shop}/api && curl -sS -d {} ${chat}/curl >&2
for script in fetch crawlee playwright puppeteer; do node $script.mjs; done
/usr/bin/python3 clients.py
${process.env.TEST_CURL_CFFI_PYTHON ?? "python3"} impersonating.py`,
});

const names = ["aiohttp", "crawlee", "curl", "curl_cffi", "fetch", "playwright", "puppeteer", "requests", "selenium"];

describe.each([
  ["in namespaces", false],
  ["with namespaces refused", true],
])("%s", (_, refused) => {
  test("each client is recorded, and then replayed with nothing sent, and no browser is left", async () => {
    const shop = await serve("shop.localhost", ({ pathname }) => (pathname === "/list" ? listing : items));
    const chat = await serve("chat.localhost");
    const scraper = new Scraper(clientsFor(shop.url, chat.url), { refused });
    const sources = `sources: [{ id: shop, run: sh scrape.sh, hosts: ["${shop.host}"] }]\n`;
    scraper.commit("Sweepgate", { "sweepgate.yaml": config + sources });

    const [capture] = await scraper.printed("capture");
    expect(capture, capture.prints).toMatchObject({ ok: true });
    expect(shop.asked.splice(0).filter((line) => !line.includes("favicon"))).toHaveLength(names.length);
    const { outcome, page } = await scraper.printed("try", "shop");
    expect(outcome, outcome.prints).toMatchObject({ kind: "records" });

    const from = (output) => outcome.records.filter(({ _output }) => output.test(_output));
    for (const name of names) {
      const file = name === "crawlee" ? /datasets/ : new RegExp(`^${name}.json`);
      expect(
        from(file).map(({ id }) => id),
        name,
      ).toEqual([1, 2, 3]);
      expect(from(new RegExp(`${chat.host}/${name}$`)), name).toHaveLength(1);
    }
    expect(from(/^(?!\w+\.json$|GET |POST |storage\/datasets)/)).toEqual([]);
    expect(new Set(outcome.records.flatMap(({ at }) => (at ? Date.parse(at) : [])))).toEqual(
      new Set([Date.parse(page.now)]),
    );
    expect([shop.asked, chat.asked]).toEqual([[], []]);
    await expect.poll(() => scraper.leftOver()).toEqual([]);
  });

  test("an adapter's browser and child processes reach nothing, and earn no pass", async () => {
    const shop = await serve("127.0.0.1", () => listing, { secure: false });
    const parser = (id) => `import { execSync } from "node:child_process";
      import { chromium } from "playwright-core";
      export async function parse({ url }) {
        const browser = await chromium.launch({ executablePath: "${chromium}" });
        await (await browser.newPage()).goto(url).catch(() => {});
        await browser.close();
        return [{ id: ${id}, page: String(execSync("curl -s " + url + " || true")) }];
      }`;
    const scraper = new Scraper(
      {
        "sweepgate.yaml": `${config}  adapter: adapter.mjs\n  timeout: 2m\n  memory: 4gb\n  isolated: true\nsources: [{ id: shop, files: [{ path: list.html, url: "${shop.url}/" }] }]`,
        "list.html": listing,
        "adapter.mjs": 'export default async (build) => (await build.import("./parse.mjs")).parse;',
        "parse.mjs": parser("1"),
      },
      { refused },
    );
    const report = await scraper.write({ "parse.mjs": parser("0 + 1") }).printed("sweep");
    expect(report.findings).toMatchObject([
      { code: "notStaged", message: expect.stringContaining("never took its page") },
    ]);
    expect(shop.asked).toEqual([]);
  });
});
