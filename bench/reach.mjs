// Checks that reach is never too small: no mutant that changes a record may lie outside every source's reach.
// Usage: npm run build && node bench/reach.mjs [CONFIG]. With no config it uses the example. It edits the parser's
// working tree, and puts each file back.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { addHits } from "../build/core/model/coverage.js";
import { BuildError } from "../build/core/model/errors.js";
import { reachOfSources } from "../build/core/proof/reach.js";
import { openContext } from "../build/jobs/context.js";
import { buildFiles, resolveSpec } from "../build/jobs/parsing/builds.js";
import { withLocalExecutor } from "../build/jobs/parsing/executor.js";
import { pagesOf } from "../build/jobs/parsing/pages.js";
import { parsePages } from "../build/jobs/parsing/parse.js";
import { fixturesOf } from "../build/jobs/snapshots/fixtures.js";
import { codeOfBuild } from "../build/jobs/sweep/build-code.js";
import { listMutants, mutatedText } from "../build/probe/mutants/mutate.js";
import { listSnapshots } from "../build/store/snapshots.js";
import { openStage } from "./stage.mjs";

const [config] = process.argv.slice(2);
const stage = config ? undefined : await openStage({ shops: 12, pages: 2, itemsPerPage: 12 });
const environment = stage ? { ...process.env, SWEEPGATE_CACHE: join(stage.home, "cache") } : process.env;
const context = await openContext(config ?? join(stage.home, "sweepgate.yaml"), environment);

function parseAll(build, pages, instrument) {
  const parse = (executor) => parsePages(context, executor, build, pages, { instrument, fresh: true });
  return withLocalExecutor(context, parse);
}

/** Where the mutant's text first differs. */
function placeOf(text, mutated) {
  let offset = 0;
  while (offset < text.length && text[offset] === mutated[offset]) offset++;
  const lines = text.slice(0, offset).split("\n");
  return [lines.length, lines.at(-1).length];
}

/** A mutant that does not load has changed every record. */
async function outcomesWith(file, mutated, pages) {
  const path = join(context.config.parser.repo, file);
  const text = readFileSync(path);
  writeFileSync(path, mutated);
  try {
    return (await parseAll(await resolveSpec(context), pages, false)).results.map(({ outcome }) => outcome);
  } catch (error) {
    if (error instanceof BuildError) return [];
    throw error;
  } finally {
    writeFileSync(path, text);
  }
}

try {
  const fixtures = await Promise.all(context.config.sources.map((source) => fixturesOf(context, source)));
  const pages = await pagesOf(context, [...listSnapshots(context.store), ...fixtures.flat()]);
  const baseline = await resolveSpec(context);
  const { results, trace } = await parseAll(baseline, pages, true);
  const before = results.map(({ outcome }) => outcome);
  const build = await buildFiles(context, baseline);

  const hits = new Map(pages.map(({ source }) => [source, {}]));
  for (const [index, { source }] of pages.entries()) addHits(hits.get(source), results[index].hits);
  const reaches = [...reachOfSources(await codeOfBuild(context, build, trace, new Map()), hits).values()];

  const counts = { mutants: 0, outside: 0, outsideAndDiffering: 0 };
  for (const mutant of (await listMutants(build.root, build.code)).mutants) {
    const mutated = mutatedText(build.root, mutant);
    const place = placeOf(readFileSync(join(build.root, mutant.file), "utf8"), mutated);
    counts.mutants++;
    if (reaches.some((reach) => reach.includes(mutant.file, place))) continue;
    counts.outside++;
    if (isDeepStrictEqual(await outcomesWith(mutant.file, mutated, pages), before)) continue;
    counts.outsideAndDiffering++;
    console.error(`Called outside, and changes a record: ${mutant.file}:${mutant.line} (${mutant.mutator})`);
  }
  console.log(`${pages.length} pages:`, counts);
  process.exitCode = counts.outsideAndDiffering > 0 ? 1 : 0;
} finally {
  context.store.db.close();
  await stage?.close();
}
