import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Folder } from "../support/folder.ts";
import { chromium, config, items, listing, Scraper, serve } from "./support.ts";

const causesOf = ({ groups }) => groups.map(({ title, causes }) => [title, causes.map((cause) => cause.function)]);
const codesOf = ({ findings }) => findings.map(({ code }) => code);

test("a Node script gets its verdict from two commands, and its secret is stored nowhere", async () => {
  const token = "k3y0fTheShop0123456789";
  const shop = await serve("shop.localhost", ({ pathname }, { headers }) =>
    headers.authorization === `Bearer ${token}`
      ? { echo: token, items: pathname === "/more" ? [{ id: 9, price: "9" }] : items }
      : {},
  );
  const scraper = new Scraper({
    "package.json": '{ "type": "module", "scripts": { "scrape": "tsx src/scrape.ts" } }',
    ".env": "SHOP_TOKEN=from-the-file",
    "src/scrape.ts": `import { existsSync, writeFileSync } from "node:fs";
const SOLD_OUT = "sold out";
const inDollars = (won: number) => won / 1300;
function priceOf(text: string): number | string {
  if (text === "") {
    return SOLD_OUT;
  }
  return Number(text.replace(",", ""));
}
const headers = { authorization: "Bearer " + process.env.SHOP_TOKEN };
const MOST = 50;
const found = [];
if (process.argv[2]) found.push(MOST);
for (const path of ["/api"]) {
  const { items } = await (await fetch(\`${shop.url}\${path}?_=\${Date.now()}&rid=\${crypto.randomUUID()}\`, { headers })).json();
  found.push(...items.map((item) => ({ id: item.id, price: priceOf(item.price), seen: new Date(), luck: Math.random() })));
}
writeFileSync("deals.json", JSON.stringify({ hasEnv: existsSync(".env"), other: process.env.OTHER ?? null, found }));
`,
  });
  const { stdout, exitCode } = await scraper.init(
    shop,
    "npm run scrape",
    ["--env", "SHOP_TOKEN", "--env", "KEY_FILE", "--env", "SHOP_PW", "--env", "CODE"],
    {
      KEY_FILE: "MIIEvQIBADANBgkqhkiG9w0B/sh0rtP1ece+".repeat(20),
      SHOP_TOKEN: token,
      OTHER: "x",
      SHOP_PW: "opensesame",
      CODE: "me:s3cret",
    },
  );
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/3 {2}deals.json#found[\s\S]*told apart by id/)]);
  expect((await scraper.printed("try", "shop")).outcome.records[0]).toMatchObject({ hasEnv: false, other: null });
  await scraper.sweepgate(["snapshots", "export", "all.warc"]);
  expect(scraper.read("all.warc")).toMatch(/"echo":"REDACTED/);
  expect(scraper.read("all.warc")).not.toMatch(new RegExp(`${token}|sh0rtP1ece|opensesame|s3cret`));
  scraper.write({ "all.warc": null }).commit("Sweepgate");

  const sweepWith = async (from, to) => {
    scraper.git("checkout", ".");
    return scraper.edit("src/scrape.ts", from, to).printed("sweep");
  };
  expect(causesOf(await sweepWith('",", ""', '",", "."'))).toEqual([["price changed", ["priceOf"]]]);
  expect(await sweepWith("priceOf", "readPrice")).toMatchObject({ verdict: "pass", gaps: [] });
  expect(codesOf(await sweepWith('"sold out"', '"gone"'))).toEqual(["untested"]);
  expect(codesOf(await sweepWith("MOST = 50", "MOST = 5"))).toEqual(["untested"]);
  expect(codesOf(await sweepWith("= (won", "= async (won"))).toEqual(["untested"]);
  expect(shop.asked).toHaveLength(1);

  // The way out of a page that was not recorded works as it is printed.
  const { findings } = await sweepWith('["/api"]', '["/more"]');
  const [command] = findings.find(({ code }) => code === "gap").next;
  expect(
    (await scraper.sweepgate(command.slice(1), { SHOP_TOKEN: token, KEY_FILE: "a", SHOP_PW: "b", CODE: "c" })).exitCode,
  ).toBe(0);
  const { groups, gaps } = await scraper.printed("sweep");
  expect(gaps).toMatchObject([{ kind: "unanswered", matters: false }]);
  expect(groups.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["removed", "request"]));
});

test("a Python script that never ends is measured, with its table, its CSV and what it sends", async () => {
  const [shop, chat] = [await serve("shop.localhost"), await serve("chat.localhost")];
  const scraper = new Scraper({
    "prices.py": 'def price_of(text):\n    return int(text.replace(",", ""))\n',
    "bot.py": `import csv, sqlite3, time, uuid, requests
from prices import price_of

def round_of(db):
    rows = [(item["id"], price_of(item["price"]), str(uuid.uuid4())) for item in requests.get("${shop.url}/api").json()]
    db.executemany("INSERT INTO deals (id, price, run) VALUES (?, ?, ?)", rows)
    db.commit()
    with open("deals.csv", "w", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([("id", "price"), *(row[:2] for row in rows)])
    requests.post("${chat.url}/send", json={"text": f"{len(rows)} deals"})

db = sqlite3.connect("deals.db")
db.execute("PRAGMA journal_mode = WAL")
db.execute("CREATE TABLE deals (id, price, run, at DEFAULT CURRENT_TIMESTAMP)")
while True:
    round_of(db)
    time.sleep(600)
`,
  });
  const { stdout } = await scraper.init(shop, "/usr/bin/python3 bot.py", ["--stop-when-idle", "3s"]);
  expect(stdout).toMatch(/3 {2}deals.csv\n +3 {2}deals.db#deals\n +1 {2}POST chat.localhost/);
  scraper.commit("Sweepgate");

  const harmful = await scraper
    .edit("prices.py", '",", ""', '",", "0"')
    .edit("bot.py", " deals", " offers")
    .edit("bot.py", "writer(file)", 'writer(file, delimiter=";")')
    .printed("sweep");
  expect(causesOf(harmful)).toContainEqual(["text changed", expect.arrayContaining(["round_of"])]);
  expect(harmful.groups.flatMap(({ fields }) => fields).sort()).toEqual(expect.arrayContaining(["price", "text"]));
  expect([harmful.gaps, harmful.proof.changedLines.run]).toEqual([[], 4]);
  expect(harmful.groups.find(({ kind }) => kind === "layout").examples[0].after).toEqual({
    "deals.csv": "id;price, utf-8 with a BOM",
  });
  expect([shop.asked.length, chat.asked]).toEqual([1, []]);
});

test("code inside a browser's page is measured, what it posts is not sent, and a page's own timer is waited for", async () => {
  const late = `<!doctype html><script>setTimeout(() => document.write(${JSON.stringify(listing)}), 700)</script>`;
  const [shop, chat] = [await serve("shop.localhost", () => late), await serve("chat.localhost")];
  const scraper = new Scraper({
    "scrape.mjs": `import { chromium } from "playwright-core";
function readItems() {
  return [...document.querySelectorAll("li")].map((item) => {
    if (item.hidden) {
      return null;
    }
    return { id: item.id, price: item.querySelector("i")?.textContent, seen: Date.now(), luck: Math.random() };
  });
}
const browser = await chromium.launch({ executablePath: "${chromium}" });
const page = await browser.newPage();
await page.goto("${shop.url}/list");
await page.waitForTimeout(3000);
console.log(JSON.stringify(await page.evaluate(readItems)));
await page.evaluate(() => fetch("${chat.url}/send", { method: "PUT", body: "hello" }));
await browser.close();
`,
  });
  await scraper.init(shop, "node scrape.mjs");
  scraper.commit("Sweepgate");
  const report = await scraper
    .edit("scrape.mjs", '"i"', '"b"')
    .edit("scrape.mjs", "return null", "return {}")
    .edit("scrape.mjs", "hello", "bye")
    .printed("sweep");
  expect(causesOf(report)).toEqual([
    ["price changed", expect.arrayContaining(["readItems"])],
    ["text changed", expect.anything()],
  ]);
  expect(chat.asked).toEqual([]);
  expect(report.proof.changedLines).toMatchObject({ run: 2, notRun: [{ line: 5 }] });
  expect(report.gaps).toEqual([]);
});

test("requests that race are answered in the order recorded, and an hour's sleep is skipped", async () => {
  const shop = await serve("shop.localhost", async ({ pathname }) => {
    const id = Number(pathname.slice(1));
    await sleep((id * 7) % 30);
    return { id, padding: "x".repeat(id % 3 === 0 ? 400_000 : 10) };
  });
  const script = (ms) => `const found = [];
    await Promise.all(Array.from({ length: 12 }, async (_, id) => found.push({ id: (await (await fetch("${shop.url}/" + id)).json()).id })));
    await new Promise((resolve) => setTimeout(resolve, ${ms}));
    console.log(JSON.stringify(found));`;
  const scraper = new Scraper({ "scrape.mjs": script(0) });
  await scraper.init(shop, "node scrape.mjs");
  scraper.write({ "scrape.mjs": script(3_600_000) });
  const orders = [];
  for (const _ of [1, 2, 3])
    orders.push((await scraper.printed("try", "shop")).outcome.records.map(({ id }) => id).join());
  expect([new Set(orders).size, orders[0].split(",").length]).toEqual([1, 12]);
});

test("a program cannot write outside its copy, nor read the store, and what it puts in its home or /tmp is compared", async () => {
  const shop = await serve("shop.localhost");
  const [scraper, other] = [new Scraper({}), new Folder({ "real.txt": "real" })];
  const tries = `ls ${scraper.at("snapshots")} | wc -l >listed; touch ${scraper.at("stray")} 2>&- || echo refused >written`;
  const elsewhere = `echo home >~/a; echo above >../a; echo replaced >${other.at("real.txt")}`;
  await scraper.init(shop, `curl -so items.json ${shop.url}/api; ${tries}; ${elsewhere}`);
  const { outcome } = await scraper.printed("try", "shop");
  const lines = outcome.records.flatMap(({ line }) => line ?? []);
  expect(lines.sort()).toEqual(["0", "above", "home", "refused", "replaced"]);
  expect(other.read("real.txt")).toBe("real");
});

test("a workbook, an archive, a PDF and a script are compared by what they hold, and compiled code is not", async () => {
  const shop = await serve("shop.localhost");
  const scraper = new Scraper({
    "scrape.py": `import gzip, json, os, requests, zipfile
open("compiled.js", "w").write(open(__file__).read())
prices = [item["price"] for item in requests.get("${shop.url}/api").json()]
json.dump(prices, open("prices.json", "w"))
shown = [price.replace(",", "") for price in prices]
moment = os.stat("prices.json").st_mtime_ns
with zipfile.ZipFile("out.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
    book.comment = str(moment).encode()
    book.writestr("xl/sheet1.xml", "<row>" + "".join(f"<c><v>{price}</v></c>" for price in shown) + "</row>")
open("out.json.gz", "wb").write(gzip.compress(json.dumps(shown).encode(), mtime=moment % 10**9))
open("out.pdf", "w").write(f"%PDF-1.4 /CreationDate (D:{moment}) {shown}")
open("data.js", "w").write(f"window.prices = {shown}")
open("sign.txt", "w", encoding="cp1252").write("£¥"[shown[0] != "1000"])
open(f"DONE-{shown[0]}", "w")
`,
  });
  await scraper.init(shop, "/usr/bin/python3 scrape.py");
  scraper.commit("Sweepgate");
  expect(await scraper.edit("scrape.py", "shown", "plain").printed("sweep")).toMatchObject({ findings: [] });
  const { exitCode } = await scraper.edit("scrape.py", '",", ""', '",", "00"').sweepgate(["sweep", "--out", "out"]);
  expect(exitCode).toBe(2);
  for (const part of [
    "<c><v>200000</v></c>",
    '"after":"200000"',
    "out.pdf with the hash",
    "prices = ['100000'",
    '"after":"¥"',
    '{"DONE-100000":"empty"}',
  ])
    expect(scraper.read("out/side-effects.jsonl")).toContain(part);
});

test("a second run shows a broken check for what was seen, a sent header is compared, and a shell source hides no line", async () => {
  const [shop, chat] = [await serve("shop.localhost"), await serve("chat.localhost")];
  const sources = [
    { id: "bot", run: "node bot.mjs", hosts: [shop.host] },
    { id: "shell", run: `curl -so items.json ${shop.url}/api`, hosts: [shop.host] },
  ];
  const scraper = new Scraper({
    "sweepgate.yaml": `${config}sources: ${JSON.stringify(sources)}`,
    ".gitignore": "snapshots",
    "bot.mjs": `import fs from "node:fs";
const seen = fs.existsSync("seen.txt") ? fs.readFileSync("seen.txt", "utf8").split(",") : [];
const items = await (await fetch("${shop.url}/api")).json();
for (const { id, title } of items.filter(({ id }) => !seen.includes(String(id))))
  await fetch("${chat.url}/send", { method: "POST", headers: { topic: "deals" }, body: JSON.stringify({ id, title }) });
fs.writeFileSync("seen.txt", items.map(({ id }) => id).join());`,
  });
  await scraper.sweepgate(["capture"]);
  const report = await scraper
    .edit("bot.mjs", "String(id)", "id")
    .edit("bot.mjs", '"deals"', '"delas"')
    .printed("sweep");
  expect(report.findings.find(({ code }) => code === "sharedState").message).toMatch(/^When bot runs a second time/);
  expect([report.groups.map(({ kind }) => kind), report.proof.changedLines.run]).toEqual([["request"], 1]);
});

test("the manual's recipe gives the rows that a program writes to PostgreSQL", async () => {
  const shop = await serve("shop.localhost");
  const manual = readFileSync(new URL("../../docs/how-to/programs.md", import.meta.url), "utf8");
  const scraper = new Scraper({
    "sweep-run.sh": /```sh\n(# sweep-run.sh[^`]*`[^`]*`[^`]*`[^`]*`[^`]*)```/.exec(manual)[1],
    "schema.sql": "CREATE TABLE deals (id int, title text);",
    "package.json": '{ "scripts": { "scrape": "node scrape.mjs" } }',
    "scrape.mjs": `import { execFileSync } from "node:child_process";
      const rows = await (await fetch("${shop.url}/api")).text();
      execFileSync("psql", ["-c", \`INSERT INTO deals SELECT * FROM json_populate_recordset(null::deals, '\${rows}')\`]);`,
  });
  const { stdout } = await scraper.init(shop, "sh sweep-run.sh");
  const { outcome } = await scraper.printed("try", "shop");
  expect(outcome?.records, stdout).toMatchObject(items.map(({ id, title }) => ({ id, title })));
});

test("a workspace's other package is measured too", async () => {
  const shop = await serve("shop.localhost");
  const scraper = new Scraper({
    "sweepgate.yaml": config.replace(
      /install: .*/,
      "install: mkdir -p node_modules/@own && ln -s ../../shared node_modules/@own/shared",
    ),
    "shared/package.json": '{ "type": "module", "main": "index.js" }',
    "shared/index.js": "export function titleOf(item) {\n  return item.title;\n}",
    "scrape.mjs": `import { titleOf } from "@own/shared";
      console.log(JSON.stringify((await (await fetch("${shop.url}/api")).json()).map((item) => ({ id: item.id, title: titleOf(item) }))));`,
  });
  await scraper.init(shop, "node scrape.mjs");
  scraper.commit("Sweepgate");
  const report = await scraper.edit("shared/index.js", "item.title", "item.price").printed("sweep");
  expect(causesOf(report)).toEqual([["title changed", ["titleOf"]]]);
});
