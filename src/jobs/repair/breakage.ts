import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { sourceOf } from "../../config/config.ts";
import { type CompareSettings, recordsOf } from "../../core/compare/compare.ts";
import type { LastRead } from "../../core/compare/same-items.ts";
import { type Drift, describeExample } from "../../core/drift/drift.ts";
import { titleOf } from "../../core/history/words.ts";
import type { Build } from "../../core/model/build.ts";
import { groupBy, spread } from "../../core/model/collections.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Json } from "../../core/model/json.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { formatInstant, type Instant } from "../../core/model/time.ts";
import { type BriefedSource, evidenceFolder, excerptOf } from "../../core/repair/brief.ts";
import { type ReadAt, timedFields } from "../../core/repair/clock.ts";
import { isGood } from "../../core/snapshots/retention.ts";
import { clip } from "../../core/text/words.ts";
import { momentsAround } from "../../core/what-if/moments.ts";
import { captureStates } from "../../store/readings.ts";
import { listCaptures, snapshotsOf } from "../../store/snapshots.ts";
import { pathFrom, realPath } from "../../system/paths.ts";
import type { Context } from "../context.ts";
import { pagesOf } from "../parsing/pages.ts";
import { parsePages } from "../parsing/parse.ts";
import { outcomesAt, outcomesOn, type Promoted, textsOf } from "../snapshots/drift-reading.ts";

const mostMoments = 24;
const mostEarlier = 12;

/** One source that broke: its last good pages, as the released build read them, and its newest. */
export interface Breakage {
  source: string;
  drifts: Drift[];
  old: Pages;
  fresh: Pages;
  last: LastRead;
  /** Some records of its other good captures, which may show a state that is rare. */
  earlier: Json[];
  /** Its first old page at the moments around its dates. None if the clock changes no record. */
  timed: ReadAt[];
  /** The files that the released build loads to parse it. */
  loaded: string[];
}

interface Pages {
  at: Instant;
  snapshots: Snapshot[];
  texts: string[];
}

/** `context` has the released build's config. */
export async function breakagesOf(context: Context, released: Promoted, all: readonly Drift[]): Promise<Breakage[]> {
  const breakages: Breakage[] = [];
  for (const [source, drifts] of groupBy(all, ({ source }) => source)) {
    const [{ lastGood, latest }] = drifts as [Drift];
    const [old, fresh] = [await pagesIn(context, source, lastGood), await pagesIn(context, source, latest)];
    const { build, executor, signal } = released;
    const { results, trace } = await parsePages(
      context,
      executor,
      build,
      await pagesOf(context, old.snapshots, old.at),
      { signal },
    );
    const later = await outcomesAt(context, released, old.snapshots, fresh.at);
    const last = { records: results.flatMap(({ outcome }) => recordsOf(outcome)), later: later.flatMap(recordsOf) };
    const timed = await timedReads(context, released, source, old);
    const earlier = await earlierRecords(context, released, source);
    breakages.push({ source, drifts, old, fresh, last, earlier, timed, loaded: Object.keys(trace.loaded) });
  }
  return breakages;
}

async function timedReads(context: Context, released: Promoted, source: string, old: Pages): Promise<ReadAt[]> {
  const { timezone } = sourceOf(context.config, source);
  const records = (await outcomesOn(context, released, old.snapshots.slice(0, 1))).flatMap(recordsOf);
  const moments = momentsAround(records, { now: old.at, timezone }, () => old.texts[0] ?? "");
  const reads = await readAt(context, released, old, moments.slice(0, mostMoments));
  return timedFields(reads, compareSettings(context)).size > 0 ? reads : [];
}

async function earlierRecords(context: Context, released: Promoted, source: string): Promise<Json[]> {
  const captures = spread(captureStates(context.store, source).filter(isGood), mostEarlier);
  const firstPages = captures.flatMap(({ id }) => snapshotsOf(context.store, id).slice(0, 1));
  return (await outcomesOn(context, released, firstPages)).flatMap(recordsOf);
}

export function compareSettings({ config }: Context): CompareSettings {
  return { key: config.parser.key, rules: config.compare };
}

/** What a build reads on the first of these pages, at each moment. */
export async function readAt(
  context: Context,
  { build, executor, signal }: Promoted,
  { snapshots }: Pages,
  moments: readonly Instant[],
): Promise<ReadAt[]> {
  const [page] = await pagesOf(context, snapshots.slice(0, 1));
  if (!page || moments.length === 0) return [];
  const pages = moments.map((now) => ({ ...page, now }));
  const { results } = await executor.run({ build, instrument: false, pages }, { signal });
  return results.map(({ outcome }, index) => ({ at: moments[index] as Instant, records: recordsOf(outcome) }));
}

async function pagesIn(context: Context, source: string, capture: { id: number; at: Instant } | null): Promise<Pages> {
  const snapshots = capture ? snapshotsOf(context.store, capture.id) : [];
  if (!capture || snapshots.length === 0)
    throw new UserError(`The pages of ${source} were pruned meanwhile. Capture it again.`);
  return { at: capture.at, snapshots, texts: await textsOf(context, snapshots) };
}

/** The ids of the pages that were captured since the source broke. Only they may read otherwise after a repair. */
export function brokenPages({ store }: Context, { source, old }: Breakage): string[] {
  return listCaptures(store, [source]).flatMap(({ at, snapshots }) => (at > old.at ? snapshots : []));
}

/** A file of the working tree as a build names it. Undefined where the build has none such. */
export function nameIn({ config: { parser } }: Context, { files }: Build, path: string): string | undefined {
  const name = isAbsolute(parser.repo) ? pathFrom(realPath(parser.repo), realPath(path)) : undefined;
  return name !== undefined && Object.hasOwn(files, name) ? name : undefined;
}

export function writeRecords(root: string, source: string, age: "old" | "new", records: readonly Json[]): void {
  write(
    root,
    `${evidenceFolder}/${source}/${age}-records.jsonl`,
    records.map((record) => `${JSON.stringify(record)}\n`).join(""),
  );
}

/** Writes a source's pages and records into the clone, and gives what the brief says of it. */
export function brief(context: Context, root: string, build: Build, breakage: Breakage): BriefedSource {
  const { source, drifts, last, loaded } = breakage;
  const { mustMatch, next, render } = sourceOf(context.config, source);
  // Both excerpts show the same item, where one is on both pages.
  const titles = last.records.map(titleOf);
  const inBoth = titles.filter((title) =>
    [breakage.old, breakage.fresh].every(({ texts }) => texts[0]?.includes(title)),
  );
  const pagesOf = (age: "old" | "new", { at, texts }: Pages) => ({
    at: formatInstant(at),
    files: texts.map((text, index) =>
      write(
        root,
        `${evidenceFolder}/${source}/${age}-page-${index + 1}.${/^\s*[[{]/.test(text) ? "json" : "html"}`,
        text,
      ),
    ),
    excerpt: excerptOf(texts[0] ?? "", [...inBoth, ...titles]),
  });
  writeRecords(root, source, "old", last.records);
  const examples = spread(last.records, 3).map((record) => clip(JSON.stringify(record), 600));
  return {
    id: source,
    faults: drifts.flatMap(({ sentence, examples }) => [
      sentence,
      ...examples.map((one) => `  ${describeExample(one)}`),
    ]),
    selectors: { mustMatch, next, "render.waitFor": render?.waitFor, "render.click": render?.click },
    code: loaded.filter((file) => Object.hasOwn(build.files, file)).sort(),
    before: { ...pagesOf("old", breakage.old), records: last.records.length, examples },
    now: pagesOf("new", breakage.fresh),
  };
}

function write(root: string, name: string, text: string): string {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), text);
  return name;
}
