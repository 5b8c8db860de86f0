// What a user would write without Sweepgate: both builds over a folder of pages, and a count of the pages that differ.
// Usage: node --import tsx plain.mjs STAGE SHARE SHARES. The naive contender is one share of one.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeBuffer } from "encoding-sniffer";

const [stage, share, shares] = process.argv.slice(2);
const pages = JSON.parse(readFileSync(join(stage, "pages/index.json"), "utf8"));
const builds = await Promise.all(["v1", "v3"].map((version) => import(join(stage, "plain", version, "src/parse.ts"))));

let differing = 0;
for (const { file, platform, url, charset, now } of pages.filter((_, index) => index % shares === Number(share))) {
  const text = decodeBuffer(readFileSync(file), { transportLayerEncodingLabel: charset, defaultEncoding: "utf-8" });
  const [before, after] = builds.map(({ parseListing }) =>
    JSON.stringify(parseListing(platform, text, url, new Date(now))),
  );
  if (before !== after) differing++;
}
console.log(differing);
