import { resolve } from "node:path";
import pLimit from "p-limit";
import { sourceOf } from "../../config/config.ts";
import { faultsError } from "../../config/yaml-file.ts";
import { groupBy } from "../../core/model/collections.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Pair, Side } from "../../core/model/side.ts";
import { sides } from "../../core/model/side.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { Source } from "../../core/model/source.ts";
import type { SweepRequest } from "../../core/model/sweep.ts";
import type { Instant } from "../../core/model/time.ts";
import { globMatches } from "../../core/text/pattern.ts";
import { listSome, plural, visible } from "../../core/text/words.ts";
import type { Holdings } from "../../core/verdict/selection.ts";
import { listSnapshots, newestCaptures } from "../../store/snapshots.ts";
import { pathFrom } from "../../system/paths.ts";
import { allEnded } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import type { ExportedPages } from "../snapshots/exported-pages.ts";
import type { Fixture } from "../snapshots/fixtures.ts";
import { fixturesOf, pathsOf } from "../snapshots/fixtures.ts";
import type { BuildSetUp } from "./set-up.ts";

/** Reading and storing fixtures is mostly done on other threads. */
const sourcesAtOnce = 4;

/** What a sweep knows besides the config at hand. */
export interface HoldingsOptions {
  /** These replace the store's pages. */
  exported?: ExportedPages;
  setUps?: Pair<BuildSetUp>;
  setAside?: ReadonlyMap<string, Instant>;
}

/** Each chosen source's pages: those in the store, or in an exported file, and its fixtures. */
export async function holdingsOf(
  context: Context,
  request: SweepRequest,
  options: HoldingsOptions = {},
): Promise<Holdings<Snapshot>[]> {
  const { store } = context;
  const { exported, setUps, setAside } = options;
  const configs = {
    baseline: (setUps?.baseline.context ?? context).config,
    candidate: (setUps?.candidate.context ?? context).config,
  };
  const held =
    exported ?? store.db.transaction(() => ({ snapshots: listSnapshots(store), captures: newestCaptures(store) }));
  const stored = groupBy(held.snapshots, ({ source }) => source);
  const captures = new Map(held.captures.map((capture) => [capture.source, capture]));
  const [before, after] = sides.map((side) => new Map(configs[side].sources.map((source) => [source.id, source])));

  const ids = chosenIds([...(before?.keys() ?? []), ...(after?.keys() ?? []), ...stored.keys()], request);
  const unmatched: string[] = [];
  const holdingsOfSource = async (id: string): Promise<Holdings<Snapshot>> => {
    const [old, fresh] = [before?.get(id), after?.get(id)];
    const onlyIn = onlyListedIn(old, fresh, stored.has(id));
    const side = onlyIn ?? "candidate";
    const source = (side === "baseline" ? old : fresh) ?? sourceOf(configs[side], id);
    const found = source.retired === undefined ? await findFixtures(context, source, setUps?.[side]) : undefined;
    // Nobody can mend a baseline, and a borrowed config knows of fixtures that an old commit does not have.
    if (side === "candidate" && !setUps?.candidate.isBorrowed) unmatched.push(...(found?.unmatched ?? []));
    const fixtures = found ? await fixturesOf(found.home, { ...source, files: found.files }) : [];
    const isOwn = setUps && old && !onlyIn && found?.home === setUps.candidate.context;
    const changedFixtures = isOwn ? await changedFixturesOf(old, found.paths, fixtures, setUps) : undefined;
    const pages = { stored: stored.get(id) ?? [], fixtures, newest: captures.get(id) };
    return { source, ...pages, onlyIn, changedFixtures, setAsideBefore: setAside?.get(id) };
  };
  const limit = pLimit(sourcesAtOnce);
  const holdings = await allEnded(ids.map((id) => limit(holdingsOfSource, id)));
  if (unmatched.length === 0) return holdings;
  throw faultsError(
    `${plural(unmatched.length, "entry", "entries")} of \`files\` match no file in ${context.config.folder}`,
    unmatched.sort(),
  );
}

function chosenIds(all: string[], { sources, quarantined = [] }: SweepRequest): string[] {
  const ids = [...new Set(all)].sort();
  for (const glob of [...(sources ?? []), ...quarantined]) {
    if (ids.some((id) => globMatches(glob, id))) continue;
    throw new UserError(`There is no source "${glob}". Name one of: ${listSome(ids, 8) || "(there are none)"}.`);
  }
  return ids.filter((id) => sources?.some((glob) => globMatches(glob, id)) ?? true);
}

/** A source that was only imported is swept with the defaults, so retiring it removes it too. */
function onlyListedIn(old: Source | undefined, fresh: Source | undefined, isStored: boolean): Side | undefined {
  const wasSwept = old ? old.retired === undefined : isStored;
  if (fresh?.retired !== undefined || (old && !fresh)) return wasSwept ? "baseline" : undefined;
  return fresh && (!old || old.retired !== undefined) ? "candidate" : undefined;
}

/** A build's own fixtures come first. Where it has none, as when they are kept out of git, those beside the config do. */
async function findFixtures(context: Context, source: Source, setUp: BuildSetUp | undefined) {
  const lookIn = async (home: Context) => {
    const matches = await Promise.all(source.files.map((files) => pathsOf(home, files)));
    const missed = source.files.filter((_, index) => matches[index]?.length === 0);
    const unmatched = missed.map(({ path }) => `${source.id}: ${visible(path)}`);
    return { home, files: source.files.filter((files) => !missed.includes(files)), paths: matches.flat(), unmatched };
  };
  const own = await lookIn(setUp?.context ?? context);
  return own.paths.length > 0 || own.home.config.folder === context.config.folder ? own : lookIn(context);
}

/** The fixtures whose bytes only one of the builds has. */
async function changedFixturesOf(
  old: Source,
  paths: string[],
  fixtures: Fixture[],
  { baseline, candidate }: Pair<BuildSetUp>,
) {
  const { folder } = baseline.context.config;
  if (old.files.length === 0 || folder === candidate.context.config.folder) return undefined;
  const found = await findFixtures(baseline.context, old, undefined);
  const hashOf = ({ files }: BuildSetUp, path: string) =>
    files.files[pathFrom(baseline.files.root, resolve(folder, path))];
  if (found.paths.every((path) => paths.includes(path) && hashOf(baseline, path) === hashOf(candidate, path)))
    return undefined;

  const former = await fixturesOf(baseline.context, { ...old, files: found.files });
  const onlyIn = (some: Fixture[], others: Fixture[]) =>
    some.filter(({ blob }) => !others.some((other) => other.blob === blob));
  return { added: onlyIn(fixtures, former).map(({ id }) => id), dropped: onlyIn(former, fixtures) };
}
