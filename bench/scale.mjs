// Sweeps one capture and then ten, with three fields of every record changed, and prints the time and peak memory.
// Usage: npm run build && node bench/scale.mjs [PAGE_BYTES]
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openStage, seconds } from "./stage.mjs";

const stage = await openStage({ pageBytes: Number(process.argv[2] ?? 150_000) });
const peakFile = join(stage.home, "peak");
const notePeak = `process.on("exit", () => process.getBuiltinModule("fs").writeFileSync(${JSON.stringify(peakFile)}, String(process.resourceUsage().maxRSS)))`;
const nodeFlags = ["--import", `data:text/javascript,${encodeURIComponent(notePeak)}`];

async function measure() {
  let report;
  const time = await seconds(async () => {
    report = await stage.verdict("fail", ["sweep", "--baseline", "v3", "--no-cache", "--out", "out"], { nodeFlags });
  });
  const peakMb = Math.round(Number(readFileSync(peakFile, "utf8")) / 1024);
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
