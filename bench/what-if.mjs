// Measures what-if on a small store of the example: one simulated page for each platform, one day, and no golden set.
// Usage: npm run build && node bench/what-if.mjs escapes|harmless|cost [--cli FILE] [--quick] [--only TEXT]
//   --cli    sweeps with another version's dist/cli/main.js
//   --quick  does not sweep a mutant that changes a record of the store itself, since no sweep can pass that
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { globSync } from "tinyglobby";
import { parse, stringify } from "yaml";
import { listMutants, mutatedText } from "../build/probe/mutants/mutate.js";
import { openStage, seconds } from "./stage.mjs";
import { changeAnError, harmlessEdits } from "./what-if/harmless.mjs";
import { manyDays, pagesOf, parserLoader } from "./what-if/truth.mjs";

const options = { cli: { type: "string" }, quick: { type: "boolean" }, only: { type: "string", default: "" } };
const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });
const now = new Date("2026-08-05T03:00:00+09:00");
const shops = ["cafe24", "makeshop", "godomall", "yes24", "aladin", "shopify"];
const stage = await openStage({ now, shops, pages: 1, itemsPerPage: 12, cli: flags.cli });
const configFile = join(stage.home, "sweepgate.yaml");
const { golden: _, ...config } = parse(readFileSync(configFile, "utf8"));
writeFileSync(configFile, stringify(config));
rmSync(join(stage.repo, "golden"), { recursive: true });
cpSync(stage.repo, join(stage.home, "original"), { recursive: true, verbatimSymlinks: true });

async function sweepWith(file, text, more = []) {
  const path = join(stage.repo, file);
  const original = readFileSync(path);
  writeFileSync(path, text);
  try {
    return await stage.verdict(
      ["pass", "fail", "inconclusive"],
      ["sweep", "--baseline", "dir:original", "--now", now.toISOString(), ...more],
    );
  } finally {
    writeFileSync(path, original);
  }
}

const describe = ({ verdict, whatIf, findings }) =>
  `${verdict} ${JSON.stringify(whatIf ?? "")} ${findings[0]?.message ?? ""}`;

async function escapes() {
  const load = parserLoader(stage.repo, join(stage.home, "mutants"));
  const original = await load();
  const withRecords = (pages) => pages.map((page) => [page, original(page)]);
  const [stored, others] = [withRecords(pagesOf(stage.served.shops)), withRecords(manyDays())];
  const files = globSync("src/**/*.ts", { cwd: stage.repo })
    .sort()
    .filter((file) => file.includes(flags.only));
  const counts = { mutants: 0, changeARecord: 0, onlyOnOtherPages: 0, escaped: 0, othersStopped: 0 };
  for (const mutant of listMutants(stage.repo, files).mutants) {
    const text = mutatedText(stage.repo, mutant);
    const mutated = await load(mutant.file, text);
    const differsOn = (pages) => pages.some(([page, records]) => mutated(page) !== records);
    const isShown = differsOn(stored);
    const changesARecord = isShown || differsOn(others);
    const report = isShown && flags.quick ? undefined : await sweepWith(mutant.file, text);
    const hasPassed = report?.verdict === "pass";
    counts.mutants++;
    counts.changeARecord += changesARecord;
    counts.onlyOnOtherPages += changesARecord && !isShown;
    counts.escaped += changesARecord && hasPassed;
    counts.othersStopped += !changesARecord && !hasPassed;
    const label = changesARecord ? (hasPassed ? "ESCAPED" : "caught") : "changes no record";
    if (!isShown || hasPassed)
      console.error(`${label}: ${mutant.file}:${mutant.line} ${mutant.diff.at(-1)}\n  ${describe(report)}`);
  }
  const rate = counts.escaped / counts.changeARecord;
  console.log(`${others.length} simulated pages are the truth:`, counts, `${(100 * rate).toFixed(1)}% escaped`);
  return rate <= 0.02;
}

function edited([name, file, from, to]) {
  const text = readFileSync(join(stage.repo, "src", file), "utf8");
  const changed = typeof from === "string" ? text.replace(from, () => to) : text.replace(from, to);
  if (changed === text) throw new Error(`The edit "${name}" no longer fits ${file}.`);
  return [`src/${file}`, changed];
}

async function harmless() {
  const counts = { pass: 0, inconclusive: 0, fail: 0, unexpected: 0 };
  for (const edit of harmlessEdits.filter(([name]) => name.includes(flags.only))) {
    const report = await sweepWith(...edited(edit));
    counts[report.verdict]++;
    counts.unexpected += report.verdict !== (changeAnError.includes(edit[0]) ? "inconclusive" : "pass");
    console.error(`${edit[0]}: ${describe(report)}`);
  }
  console.log(counts);
  return counts.unexpected === 0;
}

/** The same sweeps with what-if and without, in turns. */
async function cost() {
  const names = ["rename: amount", "guard: no title", "log: no price"];
  for (const edit of harmlessEdits.filter(([name]) => names.includes(name))) {
    const times = { on: [], off: [] };
    for (const mode of ["on", "off", "on", "off", "on", "off"]) {
      writeFileSync(
        configFile,
        stringify({ ...config, ...(mode === "off" && { whatIf: { moments: 0, variations: 0 } }) }),
      );
      times[mode].push(await seconds(() => sweepWith(...edited(edit), ["--no-cache"])));
    }
    const [on, off] = [times.on, times.off].map((own) => own.sort((a, b) => a - b)[1]);
    console.log(`${edit[0]}: ${off.toFixed(1)} s without, ${on.toFixed(1)} s with, ${(on / off).toFixed(2)} x`);
  }
  return true;
}

try {
  const measure = { escapes, harmless, cost }[positionals[0]];
  if (!measure) throw new Error("Name what to measure: escapes, harmless or cost.");
  process.exitCode = (await measure()) ? 0 : 1;
} finally {
  await stage.close();
}
