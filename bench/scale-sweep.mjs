// Sweeps one capture and then ten, with three fields of every record changed, and prints the time and peak memory.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { notingUsage, openStage, seconds } from "./stage.mjs";

const stage = await openStage({ pageBytes: Number(process.argv[2] ?? 150_000) });
const peakFile = join(stage.home, "peak");
const nodeFlags = notingUsage(peakFile);

async function measure() {
  let report;
  const time = await seconds(async () => {
    report = await stage.verdict("fail", ["sweep", "--baseline", "v3", "--no-cache", "--out", "out"], { nodeFlags });
  });
  const peakMb = Math.round(JSON.parse(readFileSync(peakFile, "utf8")).maxRSS / 1024);
  console.log(
    `${report.snapshots.planned} snapshots, ${report.counts.sideEffects} changes: ${time.toFixed(1)} s, ${peakMb} MB`,
  );
  return time;
}

try {
  await stage.edit(
    "src/parse.ts",
    "    id: card.id,\n",
    '    id: card.id,\n    shop: "a",\n    rank: 1,\n    seen: true,\n',
  );
  await stage.sweepgate(["sweep", "--baseline", "v3", "--source", stage.served.sources[0].id], { reject: false });
  const once = await measure();
  for (let day = 1; day < 10; day++) {
    stage.served.update({ day });
    await stage.capture();
  }
  console.log(`Ten times the snapshots take ${((await measure()) / once).toFixed(1)} times as long.`);
} finally {
  await stage.close();
}
