// Does one accept last? The example's fix is approved on day 0 of some simulated shops. It is then swept on each of the
// next three days, and so is its faulty version. Neither has intents or a golden set, so the approval alone decides.
// Usage: npm run build && node bench/approval.mjs [--from SEED] [--seeds N] [--shops N] [--pages N] [--life]
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { stringify } from "yaml";
import { simulateDays, writeVersion } from "../examples/kpop-shops/simulator/index.mjs";
import { Stage } from "./stage.mjs";

const number = (value) => ({ type: "string", default: String(value) });
const options = { from: number(101), seeds: number(10), shops: number(8), pages: number(1), life: { type: "boolean" } };
const { life, ...flags } = parseArgs({ options }).values;
const [from, seeds, shops, pages] = ["from", "seeds", "shops", "pages"].map((name) => Number(flags[name]));

const stage = new Stage();
for (const version of ["v1", "v2", "v3"]) {
  writeVersion(join(stage.home, version), version);
  for (const name of ["golden", "sweepgate.intents.yaml"])
    rmSync(join(stage.home, version, name), { recursive: true, force: true });
}

function addDay(lives, sources, day) {
  for (const shop of lives.map((days) => days.next().value())) {
    const [{ contentType }] = shop.pages;
    sources[shop.id] ??= {
      id: shop.id,
      params: { platform: shop.platform },
      encoding: /charset=(.+)/i.exec(contentType)?.[1],
      files: [],
    };
    for (const { number, url, bytes } of shop.pages) {
      const path = `${shop.id}-${day}-${number}.${contentType.includes("json") ? "json" : "html"}`;
      writeFileSync(join(stage.home, path), bytes());
      sources[shop.id].files.push({ path, url, at: shop.now.toISOString() });
    }
  }
  const config = {
    timezone: "Asia/Seoul",
    parser: { adapter: "v3/adapter.mjs", key: ["id"] },
    sources: Object.values(sources),
  };
  writeFileSync(join(stage.home, "sweepgate.yaml"), stringify(config));
}

async function trySeed(seed) {
  const lives = simulateDays({ now: "2026-08-05T03:00:00+09:00", seed, shops, pages, life });
  const [sources, intents] = [{}, ["--intents", `${seed}.intents.yaml`]];
  const sweep = (version, flags = intents) =>
    stage.verdict(
      ["pass", "fail", "inconclusive"],
      ["sweep", "--baseline", "dir:v1", "--candidate", `dir:${version}`, ...flags],
    );
  addDay(lives, sources, 0);
  await stage.verdict("pass", ["accept", (await sweep("v3", [])).id, "--all", "--reason", "The fix", ...intents]);
  const [fix, faulty] = [[], [await sweep("v2")]];
  for (const day of [1, 2, 3]) {
    addDay(lives, sources, day);
    fix.push(await sweep("v3"));
    faulty.push(await sweep("v2"));
  }
  const stop = fix.find(({ verdict }) => verdict !== "pass");
  console.error(
    `Seed ${seed}: ${stop ? [...stop.reasons, ...stop.intents.flatMap(({ nearMisses }) => nearMisses)].join("\n") : "one accept"}`,
  );
  return { lasted: !stop, caught: faulty.every(({ verdict }) => verdict === "fail") };
}

try {
  const results = [];
  for (let seed = from; seed < from + seeds; seed++) results.push(await trySeed(seed));
  const [lasted, caught] = ["lasted", "caught"].map((name) => results.filter((one) => one[name]).length);
  console.log(
    `Of ${seeds} seeds, one accept lasted on ${lasted}, and the faulty version failed every day on ${caught}.`,
  );
  process.exitCode = lasted >= 0.9 * seeds && caught === seeds ? 0 : 1;
} finally {
  await stage.close();
}
