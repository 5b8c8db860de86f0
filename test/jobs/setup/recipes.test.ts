import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { pathWithSoup, Scraper, sideEffectsOf } from "./support.ts";

const changesOf = (group) => group.examples.map(({ key, before, after }) => ({ ...key, before, after }));

test("CommonJS site configs, loaded by name, with fixtures and dayjs values", async () => {
  const scraper = new Scraper("test/jobs/setup/scrapers/listings");
  scraper.vendorDayjs();
  await scraper.npmInstall();
  scraper.commit("Grab two sites");
  await scraper.adopt("Site configs with fixtures");

  const { outcome } = await scraper.report("try", "valley.example");
  expect(outcome.records[0]).toEqual({
    title: "아침 뉴스",
    start: "2026-08-04T22:00:00.000Z",
    stop: "2026-08-04T23:00:00.000Z",
  });

  expect(outcome.request).toEqual({ url: "https://valley.example/api/day/20260805?channel=v7" });
  scraper.edit("sites/valley.example/valley.example.config.js", "/api/", "/api/v2/");

  // Summer time moves the key itself, and a new site arrives in the same change.
  scraper.edit("sites/harbour.example/harbour.example.config.js", "time, 1)", "time, 2)");
  scraper.write({
    "sites/ridge.example/ridge.example.config.js": "exports.parser = ({ content }) => JSON.parse(content);",
    "sites/ridge.example/__data__/content.json": '[{ "title": "Snow Report", "start": "07:00" }]',
  });
  const failed = await scraper.report("sweep");
  expect(failed).toMatchObject({ verdict: "fail", newSources: ["ridge.example"], gaps: [] });
  expect(
    sideEffectsOf(failed)
      .map(({ title, records }) => [title, records])
      .sort(),
  ).toEqual([
    ["records added", 1],
    ["request changed", 1],
    ["start shifted by -1h", 3],
    ["stop shifted by -1h", 3],
  ]);

  const passed = await scraper.report("accept", "latest", "--all", "--reason", "Summer time");
  expect(passed).toMatchObject({ verdict: "pass", counts: { intended: 8 }, proof: { changedLines: { notRun: [] } } });
});

test("TypeScript with path aliases that fetches its list and detail pages", async () => {
  const pages = {
    "/events": '<ul id="events"><li><a href="/events/7">영상통화</a><li><a href="/events/8">팬사인회</a></ul>',
    "/events/7": "<p>당첨 30명</p>",
    "/events/8": "<p>당첨 1,200명</p>",
  };
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    response.writeHead(url in pages ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(pages[url]);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;

  const scraper = new Scraper("test/jobs/setup/scrapers/events");
  scraper.edit("src/lib/summary.ts", "https://model.example", `${origin}/model`).commit("Scrape events");
  await scraper.adopt("A scraper that fetches for itself");
  scraper.edit("sweepgate.yaml", "https://shop.example", origin);
  scraper.edit("sweepgate.yaml", "https://model.example", `${origin}/model`);
  scraper.edit("sweepgate.yaml", "sources:", "capture: { delay: 0s }\nsources:");

  const tried = await scraper.report("try", "north-shop");
  expect(tried.outcome.records[0]).toEqual({ id: "7", title: "영상통화", winners: 30, summary: null });
  expect(tried.suggestions).toEqual({ mustMatch: "ul#events" });
  expect((await scraper.run("capture")).exitCode).toBe(0);
  const requests = asked.length;

  scraper.edit("src/shops/north.ts", "/(\\d+)명/.exec(html)?.[1]", '/([\\d,]+)명/.exec(html)?.[1].replace(",", "")');
  const fixed = await scraper.report("sweep");
  expect(fixed).toMatchObject({ verdict: "fail", gaps: [], proof: { changedLines: { total: 1, run: 1 } } });
  expect(sideEffectsOf(fixed).flatMap(changesOf)).toEqual([{ id: "8", before: 200, after: 1200 }]);

  // The scraper hides this request's failure, which must not pass for "no change".
  scraper.edit("src/shops/north.ts", "new URL(href, base)", "new URL(`${href}?mobile=1`, base)");
  const unanswered = await scraper.run("try", "north-shop");
  expect(unanswered.exitCode).toBe(2);
  expect(unanswered.stdout).toContain(`- { url: "${origin}/events/7?mobile=1", file: PATH }`);
  expect(await scraper.report("sweep")).toMatchObject({
    groups: [{ kind: "request" }],
    gaps: [{ kind: "unanswered", matters: true }],
  });

  expect(asked).toHaveLength(requests);
  expect(asked.filter((url) => url.startsWith("/model"))).toEqual([]);
});

test("a workspace whose old commit needs a dependency that the new one dropped", async () => {
  const scraper = new Scraper("test/jobs/setup/scrapers/workspace");
  scraper.vendorDayjs();
  await scraper.npmInstall();
  scraper.commit("Watch the market");
  await scraper.adopt("A workspace");

  const dates = (day) => ({
    "packages/shared/src/dates.js": `export function dayOf(instant) {\n  return ${day};\n}\n`,
  });
  scraper.edit("packages/shared/package.json", '"dayjs": "file:../../vendor/dayjs.tgz"', "");
  scraper.write({ vendor: null, ...dates("new Date(instant).toISOString().slice(0, 10)") });
  await scraper.npmInstall();
  expect(scraper.read("package-lock.json")).not.toContain("dayjs");

  const inUtc = await scraper.report("sweep");
  expect(inUtc.verdict).toBe("fail");
  expect(sideEffectsOf(inUtc).flatMap(changesOf)).toEqual([
    { sku: "A-205", before: "2026-08-09", after: "2026-08-08" },
  ]);
  expect(inUtc.groups[0].causes).toMatchObject([{ file: "../shared/src/dates.js", function: "dayOf" }]);

  scraper.write(dates('new Date(instant).toLocaleDateString("sv-SE")'));
  expect(await scraper.report("sweep")).toMatchObject({ verdict: "pass", counts: { records: 3, sideEffects: 0 } });
});

test("Python with Beautiful Soup that reads today's date", async () => {
  const scraper = new Scraper("examples/python-shop", (path) => !/\/sweepgate\.[^/]+$/.test(path));
  scraper.env.PATH = pathWithSoup();
  scraper.edit("pages/events.html", 'data-id="1043"', 'data-id="9007199254740993"');
  scraper.edit("shop/events.py", 'int(item["data-id"])', 'int(float(item["data-id"]))').commit("Scrape events");
  await scraper.adopt("Plain Python");

  const { outcome } = await scraper.report("try", "north-shop");
  expect(outcome.records[1]).toMatchObject({ id: 1042, ends: "2026-08-05", open: false });

  scraper.edit("shop/events.py", "ends > today", "ends >= today");
  scraper.write({ "requirements.txt": "beautifulsoup4>=4.13\n" });
  scraper.edit("shop/events.py", 'int(float(item["data-id"]))', 'int(item["data-id"])');
  const report = await scraper.report("sweep");
  expect(report).toMatchObject({ verdict: "fail", proof: { changedLines: { run: 2, total: 2 }, notPinned: [] } });
  expect(report.proof.staged).toEqual({ ok: false, detail: expect.stringMatching(/requirements.txt.*parser.install/) });
  const changes = Object.fromEntries(sideEffectsOf(report).map(({ fields, examples }) => [fields[0], examples]));
  expect(changes).toMatchObject({
    open: [{ key: { id: 1042 }, before: false, after: true }],
    // As doubles these two are one number.
    id: [{ before: { value: "9007199254740992" }, after: { value: "9007199254740993" } }],
  });
});
