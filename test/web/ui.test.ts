import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { noCounts, summarize } from "../../src/audit/rules/report.ts";
import { saveAudit } from "../../src/store/audits.ts";
import { openStore } from "../../src/store/store.ts";
import { parser, project, serve } from "../daemon/project.ts";
import { heading, openTab, press, startUi } from "./support.ts";

const items = (count, from = 0) =>
  JSON.stringify(
    Array.from({ length: count }, (_, n) => ({ id: `${from + n}`, title: `Item ${from + n}`, price: 100 })),
  );

const png = PNG.sync.write(new PNG({ width: 64, height: 48 }));

/** What a rendered capture and an audit leave in the store. Their own tests pay for making them. */
async function plantPictures(home) {
  const store = openStore(home.at("snapshots"));
  store.db.run("UPDATE snapshots SET screenshot = ?", await store.blobs.put(png));
  home.write({ "audit/1.png": png, "audit/1.html.txt": "<p>Audited</p>" });
  const page = { number: 1, screenshot: "1.png", html: "1.html.txt", width: 64, height: 48 };
  const sources = [{ id: "thin", pages: [{ ...page, input: { headers: {} }, counts: noCounts() }] }];
  const finding = {
    id: "f1",
    kind: "missing",
    source: "thin",
    page: 1,
    title: "<b>Tea</b>",
    detail: "It has no record.",
  };
  const about = { id: "a1", at: "2026-08-05T03:00:00Z", build: { spec: "v1", id: "b1" }, readers: {}, skipped: [] };
  saveAudit(store, { folder: home.at("audit"), report: { ...about, sources, ...summarize(sources, [finding]) } });
  store.db.close();
}

test("sweepgate ui starts and cancels sweeps, overrides, and mends sources and labels", async () => {
  const bodies = { "/thin": `{"items":${items(8)}}`, "/held": '{"moved":true}' };
  const site = await serve(({ url }) => [200, bodies[url]]);
  const sources = ["thin", "held"].map((id) => ({ id, url: `${site}/${id}`, mustMatch: "$.items" }));
  const golden = `evalNow: 2026-08-05T03:00:00Z
cases:
  - { id: wrong, text: '{"items":${items(1)}}', expect: { price: 101 } }
  - { id: waiting, text: '{"items":${items(2, 41)}}', record: { id: "42" } }
`;
  const config = "capture: { delay: 0s }";
  const { repo, home } = project({ pages: 0, sources, config, files: { "golden/golden.yaml": golden } });
  const reading = (edits) => ({ "parse.mjs": parser(edits).replace("parse(text).map", "parse(text).items.map") });
  const baseline = repo.commit("Read items", reading());
  const stuck = repo.commit("Hang", reading("while (true);"));
  repo.write(reading("record.title += '!';"));
  await home.sweepgate(["capture"]);

  const ui = await startUi(home);
  const tab = await openTab({ viewport: { width: 390, height: 800 } });
  const fitsThePhone = async () => expect(await tab.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await tab.goto(ui.link);
  expect(tab.url()).toBe(`${ui.url}/`);
  await tab.getByText("No sweeps yet").waitFor();
  async function start(candidate) {
    await tab.getByRole("link", { name: "Overview" }).click();
    await tab.getByLabel("Baseline").fill(baseline);
    await tab.getByLabel("Candidate").fill(candidate);
    await press(tab, "Sweep");
  }

  await start("dir:.");
  expect(await tab.getByRole("alert").innerText()).toContain("Name a revision of parser.repo");
  await start(stuck);
  await tab.getByText(/^Parsing: \d of \d/).waitFor();
  await press(tab, "Cancel the sweep");
  await heading(tab, "cancelled");
  await start("");
  await heading(tab, "title changed");
  await fitsThePhone();
  await press(tab, "Override…");
  await tab.getByLabel("Why must this build go out?").fill(" ");
  await press(tab, "Override and promote");
  expect(await tab.getByRole("alert").innerText()).toContain("The override has no reason");
  await tab.getByLabel("Why must this build go out?").fill("The launch cannot wait");
  await press(tab, "Override and promote");
  await tab.locator(".row", { hasText: /overridden.*The launch cannot wait/ }).waitFor();

  bodies["/thin"] = `{"items":${items(2)}}`;
  await home.sweepgate(["capture", "thin"]);
  await Promise.all([home.sweepgate(["drift"]), home.sweepgate(["golden", "eval"])]);
  await tab.goto(`${ui.url}/sources`);
  await tab.getByRole("link", { name: "Records fell from 8 to 2" }).click();
  await heading(tab, "Fill rates");
  expect(await tab.locator(".bars").getAttribute("aria-label")).toMatch(/8 records; .* 2 records, drifted$/);
  await fitsThePhone();
  const stale = await tab.evaluate(() => {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: "{}" };
    return fetch("/api/sources/thin/accept-drift?capture=0", request).then(({ status }) => status);
  });
  expect(stale).toBe(409);
  await press(tab, "Accept as the new normal");
  await tab.locator(".banner").waitFor({ state: "detached" });

  await tab.goto(`${ui.url}/sources/held`);
  await tab
    .getByRole("link", { name: `${site}/held` })
    .first()
    .click();
  await tab.frameLocator("iframe").getByText(bodies["/held"]).waitFor();
  await tab.goBack();
  await press(tab, "Release");
  await tab.locator(".banner").waitFor({ state: "detached" });
  await tab.getByRole("link", { name: "Sources" }).click();
  await tab.locator(".source").first().waitFor();
  expect(await tab.locator(".badge").allTextContents()).toEqual(["too little history", "not read"]);

  await tab.getByRole("link", { name: "Golden" }).click();
  await heading(tab, "Failing cases");
  expect(await tab.locator(".diff > *").allTextContents()).toEqual(["price: 100", "price: 101"]);
  await tab.getByRole("link", { name: "Label 1 case" }).click();
  expect(await tab.frameLocator("iframe").locator("mark").innerText()).toBe("42");
  expect(await tab.getByLabel("Value of price").inputValue()).toBe("");
  await fitsThePhone();
  await tab.getByLabel("Value of price").fill("250");
  await press(tab, "Save");
  await tab.getByText("No case waits for a label").waitFor();
  expect(parse(home.read("golden/golden.yaml")).cases[1]).toMatchObject({ id: "waiting", expect: { price: 250 } });

  await plantPictures(home);
  await tab.goto(`${ui.url}/sources/held`);
  await tab.getByRole("link", { name: `${site}/held` }).click();
  await press(tab, "Screenshot");
  expect(await tab.locator("img").evaluate((image) => image.decode().then(() => image.naturalWidth))).toBe(64);
  await tab.getByRole("link", { name: "Audits" }).click();
  const picture = tab.waitForResponse(/screenshot$/);
  await tab.getByRole("link", { name: "1 missing" }).click();
  await heading(tab, "<b>Tea</b>");
  expect(await (await picture).body()).toEqual(png);
  const audited = await tab.request.get(
    ui.url + (await tab.getByRole("link", { name: "Stored page" }).getAttribute("href")),
  );
  expect(audited.headers()["content-security-policy"]).toMatch(/^sandbox; default-src 'none'/);
  expect(await audited.text()).toBe("<p>Audited</p>");
  await fitsThePhone();

  expect((await ui.stop()).exitCode).toBe(0);
  await tab.getByRole("link", { name: "Decisions" }).click();
  expect(await tab.getByRole("alert").innerText()).toContain("Sweepgate does not answer");
});

test("a sweep with 100,000 changes takes no more requests, bytes or elements to open than one with 250", async () => {
  const files = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`big/${n}.json`, items(100, n * 100)]));
  const sources = [
    { id: "big", files: ["big/*.json"] },
    { id: "few", files: ["few.json"] },
  ];
  const { repo, home } = project({ pages: 0, sources, files: { ...files, "few.json": items(25) } });
  const withFields = (value) => ({ "parse.mjs": parser(`for (const name of "abcdefghij") record[name] = ${value};`) });
  const builds = ["--baseline", repo.commit("One", withFields(1)), "--candidate", repo.commit("Two", withFields(2))];
  const ui = await startUi(home);
  const tab = await openTab();
  await tab.goto(ui.link);

  async function open(source) {
    const { id, counts } = JSON.parse(
      (await home.sweepgate(["sweep", ...builds, "--source", source, "--json"])).stdout,
    );
    await tab.goto(`${ui.url}/sweeps/${id}`);
    await tab.getByRole("button", { name: "Override…" }).waitFor();
    const group = tab.locator(".group").first();
    await group.getByRole("button", { name: "See all" }).click();
    await group.getByText(/^1 to 20 of/).waitFor();
    const cost = await tab.evaluate(() => {
      const asked = performance.getEntriesByType("resource").filter(({ name }) => name.includes("/api/"));
      const bytes = asked.reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0);
      return { requests: asked.length, bytes, elements: document.querySelectorAll("*").length };
    });
    await press(group, "Next");
    await group.getByText(/^21 to/).waitFor();
    expect(await group.locator(".changes li").first().innerText()).toContain('id "20"');
    return { changes: counts.sideEffects, ...cost };
  }
  const [few, big] = [await open("few"), await open("big")];
  expect(few.changes).toBe(250);
  expect(big).toMatchObject({ changes: 100_000, requests: few.requests, elements: few.elements });
  expect(big.bytes).toBeLessThan(few.bytes * 1.05);
});
