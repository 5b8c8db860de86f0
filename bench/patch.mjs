// Releases a change to every record of one simulated source, at two sizes, and prints each command's CPU time and peak memory.
// The tables for `records --against` are from before the release, so that every row differs.
import { strictEqual } from "node:assert";
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { notingUsage } from "./stage.mjs";

const cli = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const largest = Number(process.argv[2] ?? 1_000_000);
const perPage = 1000;

function writeProject(home, records) {
  const files = {
    "sweepgate.yaml": "timezone: UTC\nparser: { adapter: adapter.mjs, key: [id] }\n",
    "adapter.mjs": 'export default async (build) => (await build.import("./parse.mjs")).default;\n',
    "old/parse.mjs": "export default (page) => JSON.parse(page.text);\n",
    "new/parse.mjs":
      "export default (page) => JSON.parse(page.text).map((row) => ({ ...row, price: row.price + 5 }));\n",
    "new/fee.intents.yaml": "intents: [{ id: fee, reason: A fee, field: price, by: 5 }]\n",
  };
  for (const folder of ["old", "new", "pages"]) mkdirSync(join(home, folder));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  writeFileSync(join(home, "table.csv"), "id,title,url,price\n");
  for (let page = 0; page < records / perPage; page++) {
    const rows = Array.from({ length: perPage }, (_, index) => {
      // The keys come in no order, as a shop's do.
      const id = ((page * perPage + index) * 7_368_787) % 100_000_007;
      return {
        id,
        title: `Simulated album ${id}, first pressing`,
        url: `https://shop.example/item/${id}`,
        price: id % 50_000,
      };
    });
    writeFileSync(join(home, "pages", `${page}.json`), JSON.stringify(rows));
    appendFileSync(join(home, "table.jsonl"), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
    appendFileSync(
      join(home, "table.csv"),
      rows.map(({ id, title, url, price }) => `${id},"${title}",${url},${price}\n`).join(""),
    );
  }
}

async function measure(records) {
  const home = mkdtempSync(join(tmpdir(), "sweepgate-bench-"));
  const usage = join(home, "usage");
  const env = { SWEEPGATE_CACHE: join(home, "cache") };
  const sweepgate = (words, options) =>
    execa(process.execPath, [...notingUsage(usage), cli, ...words.split(" ")], { cwd: home, env, ...options });
  try {
    writeProject(home, records);
    await sweepgate("import pages --source shop --at 2026-08-05 --base-url https://shop.example/");
    await sweepgate("sweep --baseline dir:old --candidate dir:new");
    const costs = new Map();
    const against = ["records --against table.jsonl", "records --against table.csv"];
    for (const words of ["promote latest", "releases patch 1", "records", ...against, "rollback --reason Measured"]) {
      const running = sweepgate(words, { buffer: { stdout: false }, reject: false });
      let lines = 0;
      for await (const chunk of running.stdout)
        for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) lines++;
      const { exitCode, stderr } = await running;
      strictEqual(exitCode, against.includes(words) ? 2 : 0, stderr);
      if (words.startsWith("re")) strictEqual(lines, records);
      const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usage, "utf8"));
      costs.set(words, { seconds: (userCPUTime + systemCPUTime) / 1e6, mb: Math.round(maxRSS / 1024) });
    }
    return costs;
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

const [small, large] = [await measure(largest / 10), await measure(largest)];
for (const [words, { seconds, mb }] of large) {
  const tenth = small.get(words).seconds;
  console.log(
    `${words}: ${tenth.toFixed(1)} s, then ${seconds.toFixed(1)} s (${(seconds / tenth).toFixed(1)} times), ${mb} MB`,
  );
}
