// npx tsx bench/differential.mjs [EDITS] [FIRST_SEED]: holds sweeps against a plain script that runs both versions.
// Each generated project gets ten edits. The first is swept with an empty cache, and the others with what it has gathered.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dialects, ManySites } from "../test/support/many-sites/project.ts";

const [edits = 1000, firstSeed = 100] = process.argv.slice(2).map(Number);
const scratch = mkdtempSync(join(tmpdir(), "sweepgate-bench-"));
Object.assign(process.env, { TEST_SCRATCH: scratch, SWEEPGATE_CACHE: join(scratch, "cache") });

const counts = { alone: {}, together: {}, nowhere: {} };
let project;
for (let index = 0; index < edits; index++) {
  const seed = firstSeed + Math.floor(index / 10);
  const dialect = dialects[seed % dialects.length];
  if (index % 10 === 0) project = new ManySites(dialect, seed);
  const { differs, words } = project.edit();
  const verdict = await project.verdict();
  counts[differs][verdict] = (counts[differs][verdict] ?? 0) + 1;
  const isRight = { alone: ["fail"], together: ["inconclusive"], nowhere: ["pass", "inconclusive"] }[differs];
  if (!isRight.includes(verdict))
    console.log(`${verdict}, and records differ ${differs}: ${dialect} ${seed}, ${words}`);
  if (index % 100 === 99) console.error(`${index + 1}: ${JSON.stringify(counts)}`);
}
console.table(counts);
rmSync(scratch, { recursive: true });
process.exitCode = counts.alone.pass || counts.together.pass ? 1 : 0;
