// Measures a simulated month of daily captures, stored whole and stored as deltas.
// Usage: npm run build && node bench/storage.mjs [SHOPS] [PAGES_PER_SHOP]
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Blobs } from "../build/store/blobs.js";
import { simulateShops } from "../examples/kpop-shops/simulator/index.mjs";

const [shops = 16, pages = 2] = process.argv.slice(2).map(Number);
const days = 30;
const settings = { shops, pages, pageBytes: 150_000, now: "2026-08-05T03:00:00+09:00" };

async function measure(useDeltas) {
  const blobs = new Blobs(mkdtempSync(join(tmpdir(), "sweepgate-storage-")));
  try {
    const newest = new Map();
    const hashes = [];
    let raw = 0;
    for (let day = 0; day < days; day++) {
      for (const page of simulateShops({ ...settings, day }).flatMap((shop) => shop.pages)) {
        const bytes = Buffer.from(page.bytes());
        hashes.push(await blobs.put(bytes, useDeltas ? newest.get(page.url) : undefined));
        newest.set(page.url, hashes.at(-1));
        raw += bytes.length;
      }
    }
    const readMs = [];
    for (const hash of hashes) {
      const start = performance.now();
      await blobs.get(hash);
      readMs.push(performance.now() - start);
    }
    const files = readdirSync(blobs.folder, { recursive: true })
      .map((name) => statSync(join(blobs.folder, name)))
      .filter((stats) => stats.isFile());
    return {
      snapshots: hashes.length,
      deltas: hashes.filter((hash) => blobs.baseOf(hash)).length,
      rawMb: raw / 2 ** 20,
      storedMb: files.reduce((sum, { size }) => sum + size, 0) / 2 ** 20,
      onDiskMb: files.reduce((sum, { blocks }) => sum + blocks * 512, 0) / 2 ** 20,
      medianReadMs: readMs.sort((a, b) => a - b)[Math.floor(readMs.length / 2)],
    };
  } finally {
    rmSync(blobs.folder, { recursive: true });
  }
}

const rounded = (row) => Object.fromEntries(Object.entries(row).map(([key, value]) => [key, Number(value.toFixed(2))]));
const whole = await measure(false);
const deltas = await measure(true);
console.table({ whole: rounded(whole), deltas: rounded(deltas) });
const saving = (key) => (whole[key] / deltas[key]).toFixed(1);
console.log(`Deltas save ${saving("storedMb")} times the bytes, and ${saving("onDiskMb")} times the disk blocks.`);
