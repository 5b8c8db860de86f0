// What what-if adds to the cold sweep of `npm run bench`. Usage: npm run build && node bench/what-if-cold.mjs
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openStage, seconds } from "./stage.mjs";

const stage = await openStage({ pageBytes: 150_000 });
try {
  const file = join(stage.home, "sweepgate.yaml");
  const config = readFileSync(file);
  const sweep = () => stage.verdict("pass", ["sweep", "--baseline", "v1", "--candidate", "v3"]);
  appendFileSync(file, "whatIf: { moments: 0, variations: 0 }\n");
  const [cold, again] = [await seconds(sweep), await seconds(sweep)];
  // The real pages are cached by now, so all that this one takes longer is what-if's, with no drift of a long run in it.
  writeFileSync(file, config);
  const added = (await seconds(sweep)) - again;
  console.log(
    `Cold without: ${cold.toFixed(1)} s. What-if adds ${added.toFixed(1)} s, or ${((100 * added) / cold).toFixed(1)}%.`,
  );
  process.exitCode = added <= cold / 10 ? 0 : 1;
} finally {
  await stage.close();
}
