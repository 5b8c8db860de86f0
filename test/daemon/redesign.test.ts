import { expect, test } from "vitest";
import { parse } from "yaml";
import { startDaemon, token } from "../support/daemon.ts";
import { parseJsonLines } from "../support/folder.ts";
import { designs, openShops, parsers, stock } from "../support/shops.ts";
import { slackStandIn } from "./project.ts";

test("a merged repair and a new shop are judged with no flag, and released with no false alarm", async () => {
  const nightly = "sweeps: [{ name: nightly, baseline: v1, candidate: main, capture: true }]";
  const { site, home, show, config } = await openShops(["north"], nightly);
  const slack = await slackStandIn();
  const daemon = await startDaemon(home, { SLACK_WEBHOOK_URL: slack.url });
  const idle = async () => {
    await expect.poll(async () => (await daemon.get("/api/status")).jobs).toEqual([]);
    await daemon.delivered();
  };
  await daemon.sweep({ name: "nightly" });
  show("fresh");
  const { id: quiet } = await daemon.sweep({ name: "nightly" });
  await idle();
  expect(slack.titles()).toEqual(["Drift: north"]);
  expect((await home.sweepgate(["show", quiet])).stderr).toContain("was skipped");
  expect((await home.sweepgate(["sweeps"])).stdout).toMatch(/promoted -> main\n {2}skipped/);

  home.write({ "parse.mjs": parsers.fresh, "sweepgate.yaml": config(".grid") });
  const report = JSON.parse((await home.sweepgate(["sweep", "--json"])).stdout);
  expect(report).toMatchObject({
    groups: [{ kind: "redesigned" }],
    findings: [{ code: "redesigned" }],
    gaps: [],
    madeUp: [],
  });

  site.routes["/south"] = designs.fresh(stock("south"));
  home.commit("Follow the redesign, and add a shop", { "sweepgate.yaml": config(".grid", ["north", "south"]) });
  const { id } = await daemon.sweep({ name: "nightly" });
  expect((await home.sweepgate(["accept", id, "--all", "--reason", "Right"])).stderr).toContain("went out");
  await idle();
  expect(slack.titles().slice(1)).toEqual([
    "FAIL: sweep nightly",
    expect.stringMatching(/^Release 2/),
    "Recovered: north",
  ]);
  const records = parseJsonLines((await home.sweepgate(["records"])).stdout).map(({ record }) => record);
  expect(records).toEqual([...stock("north"), ...stock("south")]);

  const remote = { SWEEPGATE_URL: daemon.url, SWEEPGATE_TOKEN: token, SWEEPGATE_STORE: home.at("snapshots/clone") };
  const tried = await home
    .write({ "parse.mjs": parsers.old })
    .sweepgate(["try", "north", "--build", "promoted", "--json"], remote);
  expect(JSON.parse(tried.stdout).outcome.records).toEqual(stock("north"));

  home.write({ "parse.mjs": parsers.fresh, "sweepgate.yaml": config(".grid", ["north"]) });
  await home.sweepgate(["golden", "sample", "--size", "20", "--by", "source,soldOut"]);
  expect(
    parse(home.read("golden/golden.yaml"))
      .cases.map(({ record }) => record?.id)
      .sort(),
  ).toEqual(stock("north").map(({ id }) => id));
});

test("a push is swept at once, and one of docs alone makes no release", async () => {
  const { home } = await openShops(["north"], "sweeps: [{ name: main, baseline: v1, candidate: main, onPush: true }]");
  const daemon = await startDaemon(home, { SWEEPGATE_FETCH_EVERY: "200ms", SWEEPGATE_LOG_LEVEL: "debug" });
  const skips = () => daemon.logs.filter(({ msg }) => msg.startsWith("Skipped")).length;
  await expect.poll(skips).toBe(1);
  home.commit("Docs", { "README.md": "Hello", "test/parse.test.js": "" });
  await expect.poll(skips).toBe(2);
  const commit = home.commit("Tidy", { "parse.mjs": parsers.old.replace("Number(price)", "+price") });
  await daemon.logged(/^Promoted/);
  expect(parseJsonLines((await home.sweepgate(["releases", "--json"])).stdout)).toMatchObject([
    { number: 1 },
    { number: 2, commit },
  ]);
  expect(daemon.logs.filter(({ msg }) => /^(Sweep started|Release \d)/.test(msg))).toHaveLength(1);
});
