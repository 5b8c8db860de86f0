import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { noCounts, summarize } from "../../src/audit/rules/report.ts";
import { evalGolden } from "../../src/jobs/golden/eval.ts";
import { resolveSpec } from "../../src/jobs/parsing/builds.ts";
import { listDecisions } from "../../src/jobs/review/decisions.ts";
import { withdrawApproval } from "../../src/jobs/review/withdraw.ts";
import { captureSources } from "../../src/jobs/snapshots/capture.ts";
import { checkDrift } from "../../src/jobs/snapshots/drift.ts";
import { finishedSweep } from "../../src/jobs/sweep/finished.ts";
import { sweepNow } from "../../src/jobs/sweep/sweep.ts";
import { saveAudit } from "../../src/store/audits.ts";
import { currentRelease, saveRelease } from "../../src/store/decisions.ts";
import { countQuarantined, saveCapture } from "../../src/store/snapshots.ts";
import { serve } from "../daemon/project.ts";
import { OpenProject, reading } from "../jobs/release/project.ts";
import { parseJsonLines } from "../support/folder.ts";
import { configWith, parserWith, rows } from "../support/project.ts";
import {
  decide,
  fitsAPhone,
  heading,
  notice,
  openTab,
  openUi,
  phone,
  press,
  slowDoubleClick,
  startUiCommand,
} from "./support.ts";

const ids = (count, from = 1) => Array.from({ length: count }, (_, n) => from + n);

async function download(tab, name) {
  const started = tab.waitForEvent("download");
  await tab.getByRole("link", { name }).click();
  const file = await started;
  return { name: file.suggestedFilename(), text: readFileSync(await file.path(), "utf8") };
}

const png = PNG.sync.write(new PNG({ width: 1280, height: 90 }));

/** What a rendered capture and an audit leave in the store. Their own tests pay for making them. */
async function plantPictures(home, store) {
  store.db.run("UPDATE snapshots SET screenshot = ?", await store.blobs.put(png));
  home.write({ "audit/1.png": png, "audit/1.html.txt": "<p>Audited</p>" });
  const page = { number: 1, screenshot: "1.png", html: "1.html.txt", width: 1280, height: 90 };
  const sources = [{ id: "shop", pages: [{ ...page, input: { headers: {} }, counts: noCounts() }] }];
  const finding = {
    id: "f1",
    kind: "ghost",
    source: "shop",
    page: 1,
    title: "<b>Tea</b>",
    detail: "It is not on the page.",
  };
  const about = {
    id: "a1",
    at: "2026-08-05T03:00:00Z",
    build: { spec: "v1", id: "b1" },
    readers: { first: "layout", second: "ocr" },
    skipped: [],
  };
  saveAudit(store, { folder: home.at("audit"), report: { ...about, sources, ...summarize(sources, [finding]) } });
}

test("a sweep: the filter, the place, two tabs, undo, and an override from an old page", async () => {
  const scraper = await new OpenProject({}).open();
  await scraper.capture("north", 5, rows(...ids(70)));
  await scraper.capture("south", 5, rows(...ids(12, 100)));
  const branch = (name, files) => {
    scraper.git("checkout", "--quiet", "-b", name, "main");
    scraper.commit(name, files);
    return scraper.swept("main", name);
  };
  const other = await branch("reversed", {
    "sweepgate.yaml": configWith("compare: { order: true }"),
    "parse.mjs": parserWith("return rows.reverse();"),
  });
  const { id } = await branch("fees", reading('price: row.price + 5, title: row.title + "!"'));
  const { tab, visit, secondTab } = await openUi(scraper.context);
  await heading(tab, "2 things wait for you");
  await tab.getByRole("link", { name: /sweep of reversed .* failed/ }).click();
  expect(await tab.locator(".changes .diff").last().innerText()).toMatch(/^1\. 100 2\. 101 .*\n1\. 111 2\. 110 /);
  await fitsAPhone(tab, "sweep-order");
  const oldAlert = await secondTab(`/sweeps/${other.id}`);
  await press(oldAlert, "Override…");

  // Back returns to the same page of the same group, at the same height.
  await visit(`/sweeps/${id}`);
  const price = (within) => within.locator(".group", { hasText: "price shifted" });
  await press(price(tab), "See all 82 changes");
  for (const from of [21, 41, 61]) {
    await press(tab, "Next");
    await tab.getByText(`${from} to ${from + 19} of 82`).waitFor();
  }
  const link = price(tab).getByRole("link", { name: "Evidence" }).last();
  await link.scrollIntoViewIfNeeded();
  const height = await tab.evaluate(() => scrollY);
  await link.click();
  await heading(tab, "Both records");
  await tab.goBack();
  await tab.getByText("61 to 80 of 82").waitFor();
  await expect.poll(() => tab.evaluate(() => scrollY)).toBe(height);

  await tab.getByLabel("Filter by source").selectOption("south");
  await tab.getByLabel("Filter by field").selectOption("price");
  await tab.getByText("The filter leaves 12 changes in 1 group").waitFor();
  await price(tab).getByText("12 changes in south, of 82").waitFor();
  await expect
    .poll(() => tab.locator(".changes li p > span").allInnerTexts())
    .toEqual([100, 101, 102].map((n) => `south · id ${n}`));
  const filtered = parseJsonLines((await download(tab, "Download the side effects")).text);
  expect(filtered.map(({ source, field }) => `${source} ${field}`)).toEqual(Array(12).fill("south price"));
  await fitsAPhone(tab, "sweep-filtered");

  // One source, from this tab. The same group from another tab is then refused.
  const second = await secondTab(`/sweeps/${id}`);
  await press(price(second), "Accept…");
  await tab.getByLabel("Filter by field").selectOption("");
  await decide(tab, "Accept all of south…", "South first", "Accept");
  await notice(tab, "Accepted 2 groups in south. The verdict is fail.");
  await second.locator("dialog input").fill("Too late");
  await press(second, "Accept");
  await notice(second, /Already decided: tester accepted .*South first/);
  await price(second).getByText("70 records in north").waitFor();
  await press(tab.locator(".notice"), "Undo");
  await price(tab).getByText("12 changes in south, of 82").waitFor();

  // The network fails after the dialog was closed.
  await press(tab, "Clear");
  const held = new Promise((resolve) => tab.route("**/accept", resolve, { times: 1 }));
  await decide(tab, "Accept all…", "Lost", "Accept");
  await press(tab, "Close");
  await tab.locator("dialog").waitFor({ state: "detached" });
  await (await held).abort();
  await notice(tab, "Sweepgate does not answer");

  await press(tab, "Accept all…");
  await tab.locator("dialog input").fill("Fees and marks");
  await fitsAPhone(tab, "accept");
  await tab.getByRole("button", { name: "Accept", exact: true }).dblclick();
  await notice(tab, "Accepted 2 groups. The verdict is pass.");
  await price(second).first().getByRole("button", { name: "See all" }).click();
  await notice(second, "Already decided");
  await heading(second, "pass");
  const file = await download(tab, /intents\.yaml/);

  await press(tab, "Promote…");
  await press(tab, "Promote");
  await notice(tab, "as release 1");
  await oldAlert.locator("dialog input").fill("From an old alert");
  await press(oldAlert, "Override and promote");
  await notice(oldAlert, /Already decided: tester put fees .* in service, as release 1/);
  expect(currentRelease(scraper.context.store).number).toBe(1);

  // The other branch still waits, until it is dismissed.
  await visit("/");
  await heading(tab, "1 thing waits for you");
  await press(tab, "Dismiss");
  await heading(tab, "Everything is fine");
  await tab.getByRole("link", { name: "Sweeps", exact: true }).click();
  await fitsAPhone(tab, "sweeps");
  await decide(oldAlert, "Override…", " ", "Replace release 1");
  await oldAlert.getByText("The override has no reason").waitFor();
  await fitsAPhone(oldAlert, "override");
  await oldAlert.locator("dialog input").fill("The launch cannot wait");
  await press(oldAlert, "Replace release 1");
  await notice(oldAlert, "as release 2");
  expect(listDecisions(scraper.context, 10).map(({ kind, by, undone }) => [kind, by, undone?.by])).toEqual([
    ...["overridden", "dismissed", "promoted"].map((kind) => [kind, "tester", undefined]),
    // The first fell with its release.
    ["accepted", "tester", "tester"],
    ["accepted", "tester", "tester"],
  ]);

  // The offered file works as it is, on a store that knows nothing.
  const elsewhere = await new OpenProject({}).open();
  await elsewhere.capture("north", 5, rows(...ids(70)));
  elsewhere.commit("Fees", {
    ...reading('price: row.price + 5, title: row.title + "!"'),
    [`intents/${file.name}`]: file.text,
  });
  expect((await elsewhere.swept("HEAD~1")).verdict).toBe("pass");
});

test("changed lines have their standing, and what is made up says so", async () => {
  const parser = (end, price, spare) =>
    parserWith(
      `if (rows.length > ${spare}e6) return Array(${spare});
  return rows.map((row) => ({
    id: row.id,
    end: row.end,
    status: new Date(${end}) < new Date() ? "expired" : "active",
    price: row.price ?? ${price},
  }));`,
      `export const url = () => "/list/${spare}";`,
    );
  const scraper = await new OpenProject({ "parse.mjs": parser('row.end + "T23:59:59+09:00"', "null", 1) }).open();
  await scraper.capture(
    "shop",
    5,
    [2, 9].map((id) => ({ id, end: `2026-08-0${id}`, price: 100 })),
  );
  scraper.commit("Simplify", { "parse.mjs": parser("row.end", "0", 2) });
  const { id } = await scraper.swept("HEAD~1");
  const { tab, visit } = await openUi(scraper.context);
  await visit(`/sweeps/${id}`);
  const standing = (hasText) => tab.locator(".lines li", { hasText }).last().locator(".badge").textContent();
  expect(await Promise.all(["/list/2", "Array(2)", "T23:59:59", "?? 0"].map(standing))).toEqual([
    "untested",
    "untested",
    "tested",
    "ran on a made-up page",
  ]);
  expect(await tab.locator("#what-if .made-up").allInnerTexts()).toEqual([
    expect.stringMatching(/^made up: if it were 9 Aug 2026/),
    expect.stringMatching(/^made up: if item \d had no price/),
  ]);
  expect(await tab.locator("#what-if table").first().innerText()).toMatch(
    /end\s+"2026-08-09"\s+status\s+"active"\s+"expired"/,
  );
  await fitsAPhone(tab, "sweep-what-if");

  await tab.getByRole("link", { name: "Evidence" }).first().click();
  await tab.getByText("This did not happen").waitFor();
  await expect
    .poll(() => tab.locator(".diff > *").allTextContents())
    .toEqual(['status: "active"', 'status: "expired"']);
  expect(await tab.locator("table").count()).toBe(0);
  await tab.getByText(`try shop --build ${scraper.git("rev-parse", "--short=12", "HEAD")}`).waitFor();
  await fitsAPhone(tab, "evidence-what-if");

  // A sweep that is under way when an approval is withdrawn still passes by it, and cannot go out.
  await scraper.accept({ id });
  const { context, executor } = scraper;
  let withdrawn: Promise<unknown> | undefined;
  const onProgress = ({ step }) => {
    if (step === "compare") withdrawn ??= withdrawApproval(context, finishedSweep(context, id));
  };
  const later = await sweepNow(
    context,
    executor,
    { trigger: "cli", baseline: "HEAD~1", candidate: "HEAD" },
    { onProgress },
  );
  await withdrawn;
  await expect(scraper.promote(later)).rejects.toThrow("which is withdrawn");
  await visit(`/sweeps/${later.id}`);
  await tab.getByRole("button", { name: "Sweep again" }).waitFor();
});

test("a source: what is accepted is what was seen, it stays accepted, and it can be undone", async () => {
  const stock = (count, status) => [
    200,
    JSON.stringify(
      rows(...ids(count)).map((row) => ({ ...row, status: status ?? (row.id < 4 ? "sold_out" : "active") })),
    ),
  ];
  const answers = { "/shop": stock(15) };
  const site = await serve(({ url }) => answers[url]);
  const sources = ["shop", "held"].map((id) => ({ id, url: `${site}/${id}`, mustMatch: "$[0]", retries: 0 }));
  const scraper = await new OpenProject({
    "sweepgate.yaml": configWith(`capture: { delay: 0s }\nsources: ${JSON.stringify(sources)}`),
    "parse.mjs": parserWith('if (rows[0].broken) throw new Error("no list\\nat all");\n  return rows;'),
  }).open();
  const { context } = scraper;
  const promote = async () =>
    saveRelease(context.store, { build: await resolveSpec(context, "HEAD"), archive: null, at: 1 });
  let day = 0;
  async function capture(source, answer, { checks = true } = {}) {
    answers[`/${source}`] = answer;
    await captureSources(context, [source], { now: Date.UTC(2026, 7, ++day) });
    return checks && checkDrift(context, [source]);
  }
  for (const _ of ids(3)) await capture("shop", stock(15), { checks: false });
  for (const day of ids(2)) await capture("held", [200, `{"moved":${day}}`], { checks: false });
  await promote();
  await capture("shop", stock(15, "sold_out"));

  const { tab, visit } = await openUi(context, phone);
  await heading(tab, "2 things wait for you");
  await fitsAPhone(tab, "overview");
  await tab.getByRole("link", { name: "shop: drifted" }).click();
  await tab.locator(".drift").getByText("All as a list").click();
  const history = tab.getByRole("table", { name: "status over time" });
  await expect.poll(() => history.locator("td:nth-child(2)").allInnerTexts()).toEqual(["20%", "20%", "20%", "100%"]);
  await tab.locator(".section .bars span").first().tap();
  await tab.locator(".picked", { hasText: /^1 Aug.*15 records$/ }).waitFor();
  await fitsAPhone(tab, "source-drifted");

  // The shop breaks further while the page is open.
  await capture("shop", stock(2));
  await press(tab, "Accept as the new normal");
  await notice(tab, "There is a newer capture");
  await tab.getByText("Records fell from 15 to 2").waitFor();
  await press(tab, "Accept as the new normal");
  await notice(tab, "is the new normal");
  expect(await capture("shop", stock(2))).toEqual([]);
  await press(tab, "Undo");
  await tab.getByText("Records fell from 15 to 2").waitFor();

  // What `drift` will not accept, the page does not offer to.
  const [threw] = await capture("shop", [200, '[{"broken":true}]']);
  await tab.reload();
  expect(await tab.locator(".drift .headline").innerText()).toBe(threw.sentence);
  expect(await tab.getByRole("button", { name: "Accept" }).count()).toBe(0);

  const failed = {
    source: "shop",
    at: Date.UTC(2026, 7, ++day),
    error: "no answer",
    reachedMaxPages: false,
    snapshots: [],
  };
  saveCapture(context.store, failed, []);
  await tab.reload();
  const section = (hasText) => tab.locator(".section", { hasText }).innerText();
  expect(await section("The last good capture")).toMatch(/Capture 3, .*: 1 page, 15 records.*\/shop/s);
  expect(await section("The newest capture")).toMatch(/: failed\s+No page was stored/);
  await fitsAPhone(tab, "source-failed");

  // A build that cannot even load leaves no reading.
  await capture("shop", stock(15));
  scraper.commit("Break it", { "parse.mjs": "export (" });
  await promote();
  await visit("/sources");
  await tab.locator(".source").first().waitFor();
  await press(tab, "Check for drift");
  await notice(tab, "drift in 2 sources");
  await fitsAPhone(tab, "sources");
  expect(await tab.locator(".source").first().innerText()).toMatch(/shop.*The promoted build/s);

  scraper.commit("Mend it", { "parse.mjs": parserWith("return rows;") });
  await promote();
  await capture("held", stock(15));
  await visit("/sources/held");
  await slowDoubleClick(tab.getByRole("button", { name: "Release" }).first(), () => notice(tab, "is released"));
  expect(countQuarantined(context.store).get("held")).toBe(1);
  await tab.getByRole("link", { name: "Decisions" }).click();
  await tab.getByText("undone by tester").waitFor();
  await fitsAPhone(tab, "decisions");
  await press(tab.locator(".row", { hasText: /page released.*By tester/ }), "Undo");
  await notice(tab, "That is undone");
  expect(countQuarantined(context.store).get("held")).toBe(2);

  await plantPictures(scraper, context.store);
  await tab.getByRole("link", { name: `${site}/held` }).click();
  await tab.frameLocator("iframe").getByText('{"moved":2}').waitFor();
  await press(tab, "Screenshot");
  expect(await tab.locator("img").evaluate((image) => image.decode().then(() => image.naturalWidth))).toBe(1280);
  await tab.getByRole("link", { name: "Audits" }).click();
  await fitsAPhone(tab, "audits");
  await tab.getByRole("link", { name: "v1 (b1) on shop" }).click();
  await heading(tab, "<b>Tea</b>");
  // A ghost has no place on its page, so all of that is in view.
  await tab.locator("img.cutout").evaluate((image) => image.decode());
  expect((await tab.locator("img.cutout").boundingBox()).width).toBeLessThan(390);
  const stored = await tab.getByRole("link", { name: "Stored page" }).getAttribute("href");
  const audited = await tab.request.get(new URL(stored, tab.url()).href);
  expect(audited.headers()["content-security-policy"]).toMatch(/^sandbox; default-src 'none'/);
  expect(await audited.text()).toBe("<p>Audited</p>");
  await fitsAPhone(tab, "audit");
});

test("labels are saved whole and once, and can be listed, corrected and undone", async () => {
  const page = `text: '${JSON.stringify(rows(41, 42, 43))}'`;
  const scraper = await new OpenProject({
    "golden/golden.yaml": `evalNow: 2026-08-05T03:00:00Z
cases:
  - { id: wrong, ${page}, record: { id: 40 }, expect: { price: 101, title: "7" } }
${[41, 42, 43].map((id) => `  - { id: case-${id}, ${page}, record: { id: ${id} } }`).join("\n")}
`,
  }).open();
  const labels = () => parse(scraper.read("golden/golden.yaml")).cases.map(({ expect, absent }) => expect ?? absent);
  await evalGolden(scraper.context, scraper.executor);
  const { tab, secondTab } = await openUi(scraper.context);
  await tab.getByRole("link", { name: "3 golden cases wait for a label" }).click();
  const second = await secondTab("/golden/label");
  await second.getByLabel("Value of price").fill("1");

  expect(await tab.frameLocator("iframe").locator("mark").innerText()).toBe("41");
  const price = tab.getByLabel("Value of price");
  expect(await price.inputValue()).toBe("");
  await price.fill("4100");
  await price.press("Enter");
  await tab.keyboard.type("Album 41");
  for (const next of [42, 43, 41]) {
    await press(tab, "Skip");
    await tab.getByText(`case-${next}`).waitFor();
  }
  await fitsAPhone(tab, "label");
  await press(tab, "Save");
  await notice(tab, 'case-41 is labelled {"price":4100,"title":"Album 41"}');
  await press(second, "Save");
  await notice(second, "Already decided: tester labelled case-41");

  await second.locator(".notice").getByLabel("Close this notice").click();
  await slowDoubleClick(second.getByRole("button", { name: "No such record" }), () =>
    notice(second, "case-42 is labelled absent"),
  );
  expect(labels().slice(1)).toEqual([{ price: 4100, title: "Album 41" }, true, undefined]);
  await press(second, "Undo");
  await notice(second, "That is undone");

  await tab.getByRole("link", { name: "Golden", exact: true }).click();
  await heading(tab, "Failing cases");
  await fitsAPhone(tab, "golden");
  await tab.getByRole("link", { name: "wrong", exact: true }).click();
  await press(tab, "Remove price");
  await press(tab, "Save");
  await notice(tab, "wrong is labelled");
  await scraper.sweepgate(["golden", "repin", "case-41", "--unset", "price", "--reason", "Misread"]);
  expect((await scraper.sweepgate(["golden", "list"])).stdout.split("\n")).toEqual([
    'wrong  {"title":"7"}',
    'case-41  {"title":"Album 41"}',
    "case-42  unlabelled",
    "case-43  unlabelled",
  ]);
});

test("sweepgate ui starts and cancels sweeps, and one whose process was killed has ended", async () => {
  const scraper = await new OpenProject({}).open();
  await scraper.capture("shop", 5, rows(1));
  scraper.commit("Wait", { "parse.mjs": parserWith("await new Promise((done) => setTimeout(done, 600_000));") });
  const ui = await startUiCommand(scraper);
  const tab = await openTab();
  await tab.goto(ui.link);
  expect(tab.url()).toBe(`${ui.url}/`);
  await tab.getByText("No sweeps yet").waitFor();
  await fitsAPhone(tab, "overview-empty");
  async function start(candidate) {
    await tab.getByRole("link", { name: "Overview" }).click();
    await tab.getByLabel("Baseline").fill("HEAD~1");
    await tab.getByLabel("Candidate").fill(candidate);
    await press(tab, "Sweep");
  }

  await start("x".repeat(300));
  await tab.getByText("candidate is longer than 250 characters.").waitFor();
  await start("dir:.");
  await tab.getByText("Name a revision of parser.repo").waitFor();
  await start("HEAD");
  await press(tab, "Cancel the sweep");
  await heading(tab, "cancelled");
  await start("");
  await tab.getByText(/^Parsing: \d of \d/).waitFor();
  await ui.stop("SIGKILL");
  await tab.getByText("Sweepgate does not answer").waitFor();

  const again = await startUiCommand(scraper);
  await tab.goto(again.link);
  await tab.locator(".inbox").getByText("The process that ran it was ended").waitFor();
  expect((await again.stop("SIGHUP")).exitCode).toBe(0);
});

test("2,000 sources can be searched, and 200 groups cost the same to open whatever their size", async () => {
  const shops = ids(2000).map((n) => ({ id: `shop-${n}`, url: `http://127.0.0.1:9/${n}` }));
  const withFields = (value) => ({
    "parse.mjs": parserWith(
      `for (const row of rows) for (let n = 0; n < 200; n++) row["f" + n] = ${value};\n  return rows;`,
    ),
  });
  const scraper = await new OpenProject(withFields(1)).open();
  await scraper.capture("few", 5, rows(...ids(21)));
  await scraper.capture("big", 5, rows(...ids(99)));
  scraper.commit("Two", withFields(2));
  const { context, executor } = scraper;
  const sweeps = [];
  for (const source of ["few", "big"]) {
    sweeps.push(
      await sweepNow(context, executor, { trigger: "cli", baseline: "HEAD~1", candidate: "HEAD", sources: [source] }),
    );
  }
  const many = await scraper.write({ "sweepgate.yaml": configWith(`sources: ${JSON.stringify(shops)}`) }).open();
  context.store.db.transaction(() => {
    for (const { id } of shops) {
      const error = id === "shop-1234" ? "status 503" : null;
      saveCapture(context.store, { source: id, at: 1, error, reachedMaxPages: false, snapshots: [] }, []);
    }
  });
  const { tab, visit, secondTab } = await openUi(many.context, phone);

  const costs = [];
  for (const { id, groups } of sweeps) {
    expect(groups).toHaveLength(200);
    await visit(`/sweeps/${id}`);
    await tab.getByText("Override…").waitFor();
    await tab.getByText("Show more (180 left)").waitFor();
    costs.push(
      await tab.evaluate(() => {
        const asked = performance.getEntriesByType("resource").filter(({ name }) => name.includes("/api/"));
        const bytes = asked.reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0);
        return { bytes, elements: document.querySelectorAll("*").length };
      }),
    );
  }
  expect(costs[1].elements).toBe(costs[0].elements);
  expect(costs[1].bytes).toBeLessThan(costs[0].bytes * 1.05);

  // The keys go on past the fold, and a reload returns to the same rows.
  const [{ id, groups }] = sweeps;
  const desk = await secondTab(`/sweeps/${id}`);
  await heading(desk, "fail");
  for (const group of groups.slice(0, 22)) {
    await desk.keyboard.press("j");
    await desk.locator(`[id="${group.id}"]:focus`).waitFor();
  }
  const topOf = async () => Math.round((await desk.locator(`[id="${groups[21].id}"]`).boundingBox()).y);
  const top = await topOf();
  await desk.reload();
  await expect.poll(topOf).toBe(top);

  await visit("/sources");
  const names = () => tab.locator(".source strong").allTextContents();
  await tab.getByText("Show more (1,952 left)").waitFor();
  expect((await names()).slice(0, 2)).toEqual(["shop-1234", "shop-1"]);
  await tab.getByLabel("Find a source").pressSequentially("SHOP-19");
  await tab.getByText("Show more (61 left)").click();
  await tab.getByText("shop-1980", { exact: true }).scrollIntoViewIfNeeded();
  const height = await tab.evaluate(() => scrollY);
  await tab.getByText("shop-1980", { exact: true }).click();
  await heading(tab, "shop-1980");
  await tab.goBack();
  await expect.poll(names).toHaveLength(100);
  await expect.poll(() => tab.evaluate(() => scrollY)).toBe(height);
});
