import { existsSync, readdirSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { evalGolden } from "../../src/jobs/golden/eval.ts";
import { resolveSpec } from "../../src/jobs/parsing/builds.ts";
import { rollback } from "../../src/jobs/release/rollback.ts";
import { captureSources } from "../../src/jobs/snapshots/capture.ts";
import { checkDrift } from "../../src/jobs/snapshots/drift.ts";
import { sweepNow } from "../../src/jobs/sweep/sweep.ts";
import { saveRelease } from "../../src/store/decisions.ts";
import { serve } from "../capture/support.ts";
import { OpenProject, reading } from "../jobs/release/project.ts";
import { site, siteAdapter } from "../jobs/sweep/sites.ts";
import { cli } from "../support/folder.ts";
import { configWith, parserWith, rows } from "../support/project.ts";
import { decide, fitsAPhone, heading, notice, openUi, press } from "./support.ts";

// Nothing is hidden at the moment of deciding.

const ids = (count) => Array.from({ length: count }, (_, n) => n + 1);
const noWhatIf = "whatIf: { moments: 0, variations: 0 }\n";
const inbox = (tab) => tab.locator(".inbox li");
const focused = (tab) => tab.evaluate(() => document.activeElement.textContent || document.activeElement.ariaLabel);

test("every pass waits until it is released, an approval can be withdrawn until then, and a rollback shows", async () => {
  const scraper = await new OpenProject({ "sweepgate.yaml": configWith(noWhatIf) }).open();
  await scraper.capture("north", 5, rows(1, 2, 3));
  const branch = (name, files) => {
    scraper.git("checkout", "--quiet", "-b", name, "main");
    scraper.commit(name, files);
    return scraper.swept("main", name);
  };
  const notes = await branch("notes", { "notes.txt": "No code" });
  const first = await branch("fees", reading('price: row.price + 5, title: row.title + "!"'));
  const { tab, visit, secondTab } = await openUi(scraper.context);
  await press(inbox(tab).filter({ hasText: "fees" }), "Dismiss");
  await heading(tab, "1 thing waits for you");

  // By keyboard, the focus moves on to the next group, and then to Promote.
  await visit(`/sweeps/${first.id}`);
  await heading(tab, "fail");
  await tab.keyboard.press("j");
  for (const [reason, next] of [
    ["Wrong", first.groups[1].title],
    ["Right", "Promote…"],
  ]) {
    await tab.keyboard.press("a");
    await tab.keyboard.type(reason);
    await tab.keyboard.press("Enter");
    await expect.poll(() => focused(tab)).toContain(next);
  }
  await visit("/");
  await inbox(tab)
    .getByText(/fees .* passed, and waits to be promoted/)
    .waitFor();

  // The sweep runs again, and takes both approvals up. The older is withdrawn while someone is about to promote.
  const again = await scraper.swept("main", "fees");
  const other = await secondTab(`/sweeps/${again.id}`);
  await press(other, "Promote…");
  await visit("/decisions");
  await press(tab.locator(".row", { hasText: `${first.groups[0].title} in north` }), "Undo");
  await notice(tab, `The verdict of ${again.id} is now fail. The verdict of ${first.id} is now fail.`);
  await press(other, "Promote");
  await notice(other, "tester withdrew an approval (“Wrong”), and its verdict is now fail");

  // The command takes back what it wrote, and a copy of that file covers nothing.
  await scraper.sweepgate(["accept", again.id, "--all", "--reason", "Filed"]);
  const [file] = readdirSync(scraper.at("intents"));
  const copy = { [`intents/${file}`]: scraper.read(`intents/${file}`) };
  const [, filed] = /Name one of.*\n {2}(filed-\w+): /s.exec((await scraper.sweepgate(["withdraw", again.id])).stderr);
  expect((await scraper.sweepgate(["withdraw", again.id, filed])).stdout).toMatch(
    /is now fail.*Took it out of intents/s,
  );
  expect(existsSync(scraper.at(`intents/${file}`))).toBe(false);
  scraper.commit("Keep the approval", copy);
  const last = await scraper.swept("main", "fees");
  expect(last.verdict).toBe("fail");

  // One of two passes goes out. The other says what it needs, and leaves once a release holds its commit.
  await scraper.promote(await scraper.accept(last));
  await visit("/");
  expect(await inbox(tab).innerText()).toMatch(
    /notes .* passed, but cannot be promoted yet.*Merge \w+ if the candidate lacks it/s,
  );
  expect(await inbox(tab).innerText()).toContain(`fees (${scraper.git("rev-parse", "--short=8", "fees")})`);
  await fitsAPhone(tab, "overview-held-up");
  scraper.git("checkout", "--quiet", "notes");
  scraper.git("merge", "--quiet", "--no-edit", "fees");
  await visit(`/sweeps/${notes.id}`);
  await fitsAPhone(tab, "sweep-held-up");
  await press(tab, "Sweep again");
  await tab.getByRole("button", { name: "Promote…" }).waitFor();
  scraper.git("checkout", "--quiet", "-b", "later");
  scraper.commit("More", { "notes.txt": "Still no code" });
  await scraper.promote(await scraper.swept("promoted", "later"));
  await visit("/");
  await heading(tab, "Everything is fine");

  await rollback({ ...scraper.context, by: "lead" }, { reason: "The fee is not agreed", to: 0 });
  await visit(`/sweeps/${last.id}`);
  await heading(tab, "rolled back");
  expect(await tab.locator(".banner").innerText()).toMatch(/lead took it back.*The fee is not agreed/s);
  expect(await tab.locator(".decisions .row:not(.undone) .badge").allTextContents()).toEqual([
    "promoted",
    "rolled back",
  ]);
  expect(await tab.getByRole("button", { name: /Undo|Override|Accept/ }).count()).toBe(0);
  await fitsAPhone(tab, "sweep-rolled-back");
});

test("a doubt is shown whole: a made-up page, shared state, and code that is never swept", async () => {
  const north = (presale, more = "") =>
    site(`${more}
  return rows.map((row) => {
    const record = { id: row.id, title: row.title, price: row.price, period: "always", status: "active" };
    if (row.state === "presale") Object.assign(record, ${presale});
    return record;
  });`);
  const scraper = await new OpenProject({
    "adapter.mjs": siteAdapter(),
    "sites/north.mjs": north('{ price: 1, period: "soon", status: "waiting" }'),
    "sites/south.mjs": site("return rows.map((row) => ({ ...row, unit: globalThis.unit ?? 'won' }));"),
    "scripts/report.mjs": "export const report = () => 1;",
  }).open();
  await scraper.capture("north", 5, [{ id: 1, title: "단추 팬사인회", price: 14000, state: "open" }]);
  await scraper.capture("south", 5, rows(2));
  scraper.write({
    "sites/north.mjs": north('{ price: 2, period: "never", status: "sold_out" }', "globalThis.unit = 'yen';"),
    "scripts/report.mjs": "export const report = () => 2;",
  });
  const { id, madeUp } = await sweepNow(scraper.context, scraper.executor, { trigger: "cli", baseline: "HEAD" });
  const { tab, visit } = await openUi(scraper.context);
  await visit(`/sweeps/${id}`);
  const doubt = (hasText) => tab.locator("#doubts .group", { hasText });

  expect(await doubt("One page changes what another gives").innerText()).toMatch(/south after north, unit is "yen"/);
  expect(await tab.locator("#what-if table").innerText()).toMatch(
    /"단추 팬사인회"\s+price\s+1\s+2\s+period\s+"soon"\s+"never"\s+status\s+"waiting"\s+"sold_out"/,
  );
  await tab.getByText("The edited page").click();
  expect(await tab.frameLocator("iframe").locator("body").innerText()).toContain('"state":"presale"');
  expect(await tab.frameLocator("iframe").locator("mark").innerText()).toBe("단추 팬사인회");
  await fitsAPhone(tab, "sweep-doubts");
  await tab.locator("#what-if").getByText(madeUp[0].replay.join(" ")).waitFor();
  // The command is for the folder in which the sweep was started.
  const words = [...madeUp[0].replay.slice(1), "--json", "--config", scraper.at("sweepgate.yaml")];
  const replayed = await execa(process.execPath, [cli, ...words]);
  expect(JSON.parse(replayed.stdout).outcome.records).toMatchObject([{ price: 2, status: "sold_out" }]);

  await press(doubt("made-up page"), "Accept…");
  expect(await tab.locator("dialog ins").allTextContents()).toEqual([
    'period: "never"',
    "price: 2",
    'status: "sold_out"',
  ]);
  await fitsAPhone(tab, "accept-what-if");
  await press(tab, "Cancel");

  await press(doubt("scripts/report.mjs"), "Accept always…");
  await tab.locator("dialog input").fill("A script");
  await fitsAPhone(tab, "accept-always");
  await press(tab, "Accept");
  await notice(tab, "Added to parser.notSwept");
  expect(parse(scraper.read("sweepgate.yaml")).parser.notSwept).toEqual(["scripts/**"]);
  await decide(tab, "Accept all…", "Wanted", "Accept");
  await heading(tab, "pass");

  scraper.write({ "scripts/report.mjs": "export const report = () => 3;" });
  await visit("/");
  await tab.getByLabel("Baseline").fill("HEAD");
  await press(tab, "Sweep");
  await tab.locator("#code li li", { hasText: "() => 3" }).getByText("not swept").waitFor();
});

test("correcting one field of a label leaves a long number in another as it is written", async () => {
  const scraper = await new OpenProject({
    "golden/golden.yaml":
      "evalNow: 2026-08-05\ncases:\n  - { id: a, text: x, expect: { price: 5, code: 12345678901234567890 } }",
  }).open();
  const { tab, visit } = await openUi(scraper.context);
  await visit("/golden/label?case=a");
  await tab.getByLabel("Value of price").fill("6");
  await press(tab, "Save");
  await notice(tab, "a is labelled");
  expect(scraper.read("golden/golden.yaml")).toContain("price: 6, code: 12345678901234567890");
});

test("the label page marks the right item, follows Undo, and has its score made anew", async () => {
  const page =
    '<ul><li id="3"><b>단추 포토북</b> <i>14,000</i></li><li id="14"><b>단추 앨범</b> <i>9,000</i></li></ul>';
  const golden = (name, id, label) => `  - { id: ${name}, text: '${page}', record: { id: "${id}" }${label} }`;
  const scraper = await new OpenProject({
    "parse.mjs": `export const parse = (text) => [...text.matchAll(/id="(\\d+)"><b>(.*?)<.b> <i>(\\d+)/g)]
      .map(([, id, title, price]) => ({ id, title, price: price * 1000 }));`,
    "golden/golden.yaml": [
      "evalNow: 2026-08-05T03:00:00Z\ncases:",
      golden("album", 14, ", expect: { price: 9000, title: 앨범 }"),
      golden("book", 3, ", expect: { price: 14000 }"),
      golden("next", 3, ""),
      golden("last", 14, ""),
    ].join("\n"),
  }).open();
  await evalGolden(scraper.context, scraper.executor);
  const { tab, visit } = await openUi(scraper.context);
  await visit("/golden");
  await tab.getByLabel("Find a label").fill("14000");
  await expect.poll(() => tab.locator("a.row strong").allTextContents()).toEqual(["book"]);
  await tab.getByRole("link", { name: "album", exact: true }).click();
  expect(await tab.frameLocator("iframe").locator("li:has(mark)").innerText()).toContain("단추 앨범");

  await tab.getByLabel("Value of price").fill("999");
  await press(tab, "Save");
  await press(tab.locator(".notice"), "Undo");
  await notice(tab, "That is undone");
  await tab.getByLabel("Value of title").fill("단추 앨범");
  await press(tab, "Save");
  await notice(tab, "album is labelled");
  expect(parse(scraper.read("golden/golden.yaml")).cases[0].expect).toEqual({ price: 9000, title: "단추 앨범" });

  await visit("/golden/label");
  await tab.getByLabel("Value of price").fill("14000");
  await tab.getByLabel("Reason").press("Enter");
  await notice(tab, "next is labelled");
  await expect.poll(() => focused(tab)).toBe("Value of price");

  await visit("/");
  await tab.getByRole("link", { name: "score is out of date" }).click();
  await heading(tab, "out of date");
  await fitsAPhone(tab, "golden-old");
  await press(tab, "Score it now");
  await heading(tab, "pass");
  await tab.locator(".banner").getByText("3 of 3 cases passed").waitFor();
});

test("a source shows all its pages and its history, and the overview follows each capture and release", async () => {
  const shop = await serve({});
  const sources = [
    { id: "shop", url: `${shop.url}/shop` },
    { id: "long", url: `${shop.url}/long?page={page}`, maxPages: 55, mustMatch: "$[0]" },
    { id: "saved", files: ["pages/*.json"] },
  ];
  const scraper = await new OpenProject({
    "sweepgate.yaml": configWith(`${noWhatIf}capture: { delay: 0s, retries: 0 }\nsources: ${JSON.stringify(sources)}`),
    "pages/week-32.json": JSON.stringify(rows(7)),
  }).open();
  const { context } = scraper;
  await scraper.capture("archive", 5, rows(8));
  saveRelease(context.store, { build: await resolveSpec(context, "HEAD"), archive: null, at: 1 });
  let hour = 0;
  const capture = (source) => captureSources(context, [source], { now: Date.UTC(2026, 7, 1, hour++) });
  const show = (factor) => {
    shop.routes["/shop"] = JSON.stringify(rows(...ids(15)).map((row) => ({ ...row, price: row.price * factor })));
  };
  for (const page of ids(55)) shop.routes[`/long?page=${page}`] = JSON.stringify(rows(page));
  await capture("long");
  show(1);
  for (const _ of ids(3)) await capture("shop");
  const { tab, visit } = await openUi(context, { timezoneId: "America/New_York" });
  await heading(tab, "No trouble is known");

  await visit("/sources/long");
  await press(tab, "Show more (52 left)");
  await press(tab, "Show more (2 left)");
  await tab.getByRole("link", { name: "page=55" }).waitFor();

  // Nothing but the page checks this capture.
  show(100);
  await capture("shop");
  await visit("/");
  await tab.getByRole("link", { name: "shop: drifted" }).waitFor();
  for (const _ of ids(5)) {
    for (const _ of ids(9)) await capture("shop");
    await checkDrift(context, ["shop"]);
  }
  await visit("/sources/shop");
  await tab.getByRole("heading", { name: "price: the median" }).waitFor();
  // The times are Seoul's, and not the browser's.
  expect(await tab.locator(".drift figcaption span").first().innerText()).toBe("1 Aug, 10:00: 8,000");
  expect(await tab.locator(".drift .bars span:not(.bad)").count()).toBe(3);
  await fitsAPhone(tab, "source-long-drift");
  await tab.locator(".drift").getByRole("link", { name: "Page" }).first().click();
  expect(await tab.frameLocator("iframe").locator("mark").innerText()).toBe("Album 1");
  await tab.goBack();
  await press(tab, "Accept as the new normal");
  await tab.locator(".picked", { hasText: /15 records$/ }).waitFor();

  // A release that mends a drift ends it, and its rollback brings it back.
  shop.routes["/shop"] = JSON.stringify(
    rows(...ids(15)).map(({ title, ...row }) => ({ ...row, price: row.price * 100, name: title })),
  );
  await capture("shop");
  scraper.commit("Follow", {
    "parse.mjs": parserWith("return rows.map(({ name, ...row }) => ({ title: name, ...row }));"),
  });
  await visit("/");
  await tab.getByRole("link", { name: "shop: drifted" }).waitFor();
  await scraper.promote(await scraper.accept(await scraper.swept("promoted")));
  await visit("/");
  await heading(tab, "No trouble is known");
  await rollback(context, { reason: "Back" });
  await visit("/");
  await tab.getByRole("link", { name: "shop: drifted" }).waitFor();

  shop.routes["/long?page=1"] = '{"moved":true}';
  await capture("long");
  await visit("/sources/long");
  await tab.locator(".section", { hasText: "Quarantined pages" }).getByRole("link").click();
  await heading(tab, "quarantined");
  await tab.getByText("nothing matches mustMatch").waitFor();
  await fitsAPhone(tab, "snapshot-quarantined");
  await press(tab, "Release");
  await tab.locator(".banner").waitFor({ state: "detached" });

  await visit("/sources/saved");
  await tab.getByText("pages/week-32.json").click();
  await tab.frameLocator("iframe").getByText("Album 7").waitFor();
  await fitsAPhone(tab, "source-files");
  await visit("/sources/archive");
  await tab.getByRole("link", { name: "https://archive.example/" }).waitFor();
  const [, ...words] = (await tab.locator("code", { hasText: "sweepgate" }).innerText()).split(" ");
  expect((await scraper.sweepgate(words)).stdout).toContain("Album 8");
  await fitsAPhone(tab, "source-imported");
});

test("a recording shows its requests, its outputs and its console", async () => {
  const shop = await serve({
    "/list": "[1, 2]",
    "/item/1": '{"title":"단추 앨범"}',
    "/item/2": '{"title":"단추 포토북"}',
  });
  const program = (price) => `import { writeFileSync } from "node:fs";
const get = async (path) => (await fetch("${shop.url}" + path)).json();
const items = [];
for (const id of await get("/list")) items.push({ id, ...(await get("/item/" + id)), price: ${price} });
writeFileSync("deals.json", JSON.stringify(items));
writeFileSync("count.json", JSON.stringify({ id: "all", count: items.length }));
console.error("Saved <b>" + items.length + "</b> deals");
`;
  const source = { id: "deals", run: "node scrape.mjs", hosts: [new URL(shop.url).host] };
  const scraper = await new OpenProject({
    "sweepgate.yaml": `timezone: Asia/Seoul\n${noWhatIf}parser: { key: [id] }\nsources: [${JSON.stringify(source)}]`,
    "scrape.mjs": program("id * 1000"),
  }).open();
  await captureSources(scraper.context, ["deals"], {});
  scraper.commit("Halve one", { "scrape.mjs": program("id === 2 ? 1 : id * 1000") });
  const { id } = await scraper.swept("HEAD~1");
  const { tab, visit } = await openUi(scraper.context);

  // The evidence opens at the answer that holds the item.
  await visit(`/sweeps/${id}`);
  await tab.getByRole("link", { name: "Evidence" }).click();
  expect(await tab.frameLocator("iframe").locator("mark").innerText()).toBe("단추 포토북");
  await fitsAPhone(tab, "evidence-recording");

  await tab.getByRole("link", { name: "deals", exact: true }).click();
  await tab.getByRole("link", { name: "/list" }).click();
  await tab.getByRole("button", { name: "/item/1" }).click();
  await tab.frameLocator("iframe").getByText("단추 앨범").waitFor();
  await expect.poll(() => tab.locator("h4 code").allTextContents()).toEqual(["count.json", "deals.json"]);
  await press(tab, "Replay it, and show its console");
  expect(await tab.locator(".console").innerText()).toBe("Saved <b>2</b> deals");
  await fitsAPhone(tab, "recording");
});
