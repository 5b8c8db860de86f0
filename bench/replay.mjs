// Holds the replays of a program against its live run: are they all the same, and how long does one take?
// Usage: npm run build && node bench/replay.mjs [REPLAYS]
import { once } from "node:events";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { findChromium } from "../build/capture/chromium.js";
import { checkout, commitAll, Stage, seconds } from "./stage.mjs";

const replays = Number(process.argv[2] ?? 20);
const env = { CHROME_PATH: findChromium(process.env) };

/** Four at a time, with a polite pause after each. Records are kept in the order in which they arrive. */
const racing = `const [found, pages] = [[], Array.from({ length: 40 }, (_, page) => page)];
async function work() {
  while (pages.length > 0) {
    found.push(await (await fetch(process.env.SHOP_URL + pages.shift())).json());
    await new Promise((resolve) => setTimeout(resolve, 500 + 500 * Math.random()));
  }
}
await Promise.all([work(), work(), work(), work()]);
console.log(JSON.stringify(found.map((item) => ({ ...item, seen: new Date() }))));`;

const shop = createServer(async ({ url }, response) => {
  await sleep(200 * Math.random());
  response.setHeader("content-type", "application/json").end(JSON.stringify({ id: url }));
}).listen(0, "127.0.0.1");
await once(shop, "listening");
await measure("40 racing requests, with pauses", `http://127.0.0.1:${shop.address().port}/`, (home) =>
  writeFileSync(join(home, "scrape.mjs"), racing),
);
shop.close();

const example = join(checkout, "examples/browser-shop");
const browserShop = execa(process.execPath, [join(example, "shop.mjs"), "0"], { reject: false });
const [browserUrl] = await once(createInterface(browserShop.stdout), "line");
await measure("The browser example", browserUrl, async (home) => {
  cpSync(example, home, { recursive: true });
  await execa("npm", ["ci", "--ignore-scripts"], { cwd: home });
});
browserShop.kill();

async function measure(title, url, write) {
  const stage = new Stage();
  mkdirSync(stage.repo);
  await write(stage.repo);
  await commitAll(stage.repo);
  const sweepgate = (...words) => stage.sweepgate(words, { cwd: stage.repo, env });
  const flags = ["--source", "shop", "--allow", new URL(url).host, "--env", `SHOP_URL=${url}`];
  await sweepgate("init", ...flags, "--", "node scrape.mjs");

  const live = await seconds(() => execa("node", ["scrape.mjs"], { cwd: stage.repo, env: { ...env, SHOP_URL: url } }));
  const [outputs, times] = [new Set(), []];
  while (times.length < replays) {
    const replay = async () => JSON.parse((await sweepgate("try", "shop", "--json")).stdout).outcome.records;
    times.push(await seconds(async () => outputs.add(JSON.stringify(await replay()))));
  }
  const median = times.sort((a, b) => a - b)[replays >> 1];
  const ratio = `${median.toFixed(1)} s against ${live.toFixed(1)} s live, ${(median / live).toFixed(2)}`;
  console.log(`${title}: ${outputs.size} distinct in ${replays} replays. The whole \`try\` takes ${ratio}.`);
  if (outputs.size > 1) process.exitCode = 1;
  await stage.close();
}
