import { expect, test } from "vitest";
import { chromium, config, Scraper, serve } from "./support.ts";

const shop = await serve("shop.localhost", ({ pathname }, _, response) => {
  if (pathname === "/blocked") response.statusCode = 403;
  return [{ id: 1 }];
});
const fetching = (path = "/api") => `await fetch("${shop.url}${path}"); console.error("Fetched the list");`;

test.each([
  [
    "crashes",
    `${fetching()} null.price;`,
    /exited with code 1: TypeError: Cannot read[\s\S]*Its last output:\n {2}Fetched the list/,
  ],
  [
    "logs an error and exits",
    `${fetching()} console.error("No browser:", { log: "x".repeat(80) }); process.exit(1);`,
    /exited with code 1: No browser/,
  ],
  ["writes nothing", fetching(), /wrote no file, printed no JSON and sent nothing[\s\S]*Fetched the list/],
  ["is blocked", fetching("/blocked"), /\/blocked: status 403.*another TLS client/],
  [
    "reads another host",
    'await fetch("https://www.other.example/");',
    /asked www.other.example[\s\S]*init .*--allow www.other.example -- /,
  ],
])("init says so when a program %s", async (_, code, message) => {
  const { exitCode, stdout } = await new Scraper({ "scrape.mjs": code }).init(shop, "node scrape.mjs");
  expect([exitCode, stdout]).toEqual([2, expect.stringMatching(message)]);
});

test("with no site allowed, init gives the command that allows those which the program asked", async () => {
  const scraper = new Scraper({ "scrape.mjs": fetching() });
  const { exitCode, stdout } = await scraper.sweepgate(["init", "--", "node", "scrape.mjs"]);
  expect([exitCode, stdout]).toEqual([
    2,
    expect.stringMatching(/No site is allowed yet.*\n.* --allow shop\.localhost/),
  ]);
});

const withBrowser = `import { chromium } from "playwright-core";
  await chromium.launch({ executablePath: "${chromium}", handleSIGINT: false });
  process.on("SIGINT", () => {});
  await fetch("${shop.url}/started");`;
const source = (more = "") => `${config}sources: [{ id: shop, run: node scrape.mjs, hosts: ["${shop.host}"]${more} }]`;

test.each([false, true])(
  "one that never ends is stopped at its timeout, with all that it started (refused: %s)",
  async (refused) => {
    const files = {
      "scrape.mjs": 'import { spawn } from "node:child_process";\nspawn("sleep", ["999"], { detached: true });',
      "sweepgate.yaml": source(", timeout: 3s"),
    };
    const scraper = new Scraper(files, { refused });
    const { stdout } = await scraper.sweepgate(["capture"]);
    expect(stdout).toContain("did not end within 3s. If it never ends, set `stopWhenIdle: 20s`");
    await expect.poll(() => scraper.leftOver()).toEqual([]);
  },
);

test.each([false, true])("Ctrl-C leaves no browser (refused: %s)", async (refused) => {
  const scraper = new Scraper({ "scrape.mjs": withBrowser, "sweepgate.yaml": source() }, { refused });
  shop.asked.length = 0;
  const capturing = scraper.sweepgate(["capture"]);
  await expect.poll(() => shop.asked).toContain("GET /started");
  expect(scraper.leftOver().length).toBeGreaterThan(3);
  capturing.kill("SIGINT");
  await capturing;
  await expect.poll(() => scraper.leftOver()).toEqual([]);
});

test("a bare init says what it found, and calls a guess a placeholder", async () => {
  const scraper = new Scraper({
    "sweepgate.yaml": "",
    "package.json": '{ "scripts": { "start": "node ui.js", "scrape": "node scrape.js" } }',
    "src/shops/north.js": "export function parseNorth() {}\nexport const parseSouth = () => {};",
    "test/fixtures/north.html": "",
  });
  const { stdout } = await scraper.write({ "sweepgate.yaml": null }).sweepgate(["init"]);
  expect(stdout).toContain(
    "parseNorth (src/shops/north.js), parseSouth (src/shops/north.js). The adapter holds placeholders.",
  );
  expect(stdout).toMatch(/Saved pages: test\/fixtures\.\n.*sweepgate init -- npm run scrape/);
  expect(scraper.read("sweepgate.adapter.mjs")).toContain("Placeholders");
});
