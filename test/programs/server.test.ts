import { expect, test } from "vitest";
import { remoteWorker } from "../daemon/project.ts";
import { startDaemon, token } from "../support/daemon.ts";
import { startRedis } from "../support/redis.ts";
import { items, Scraper, serve } from "./support.ts";

const script = (shop, price) => `const items = await (await fetch("${shop.url}/api")).json();
console.log(JSON.stringify(items.map(({ id, title, price }) => ({ id, title, price: ${price} }))));`;

test("a daemon records a program, a worker replays it, and its release, drift and golden case work as any other's", async () => {
  let listed = items;
  const shop = await serve("shop.localhost", () => listed);
  const scraper = new Scraper({
    "scrape.mjs": script(shop, "price"),
    "sweepgate.yaml": `timezone: UTC
parser: { key: [id] }
whatIf: { moments: 0, variations: 0 }
sources: [{ id: shop, run: node scrape.mjs, hosts: ["${shop.host}"], records: stdout }]
sweeps: [{ name: nightly, baseline: v1, candidate: main, capture: true, schedule: "0 3 29 2 *" }]`,
    ".gitignore": "snapshots",
  });
  scraper.git("tag", "v1");
  scraper.commit("Prices as numbers", {
    "scrape.mjs": script(shop, 'Number(price.replace(",", ""))'),
    "sweepgate.intents.yaml": "intents: [{ id: numbers, reason: For sums, field: price, count: 3 }]",
  });
  const redis = await startRedis();
  const daemon = await startDaemon(scraper, { REDIS_URL: redis.url }, ["--port", "0", "--no-worker"]);
  await remoteWorker(daemon, redis);
  const remote = (...words) => scraper.sweepgate([...words, "--remote", daemon.url], { SWEEPGATE_TOKEN: token });

  const { report, error } = await daemon.sweep({ name: "nightly" });
  expect(report, error).toMatchObject({ verdict: "pass", counts: { intended: 3 } });
  expect((await daemon.get("/api/status")).workers[0].batchesDone).toBeGreaterThan(0);
  await expect.poll(async () => (await remote("records")).stdout).toContain('"price":3000');
  expect(shop.asked).toEqual(["GET /api"]);

  await scraper.sweepgate(["golden", "sample", "--size", "1"]);
  const [, id] = /- id: (\S+)/.exec(scraper.read("golden/golden.yaml"));
  await scraper.sweepgate(["golden", "repin", id, "--set", "title=Another", "--reason", "To see it fail"]);
  expect((await scraper.sweepgate(["golden", "eval"])).stdout).toMatch(/Another[\s\S]*Album \d|Album \d[\s\S]*Another/);

  listed = [];
  await remote("capture");
  expect((await remote("drift", "shop")).stdout).toContain("from 3 to 0");
});
