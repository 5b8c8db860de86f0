import { Content } from "../../capture/content.ts";
import { sourceOf } from "../../config/config.ts";
import { describeOutcome, recordsOf } from "../../core/compare/compare.ts";
import { compareItems, describeMisread } from "../../core/compare/same-items.ts";
import { titleFinder, titleOf } from "../../core/history/words.ts";
import { type ChangeLine, showValue } from "../../core/model/change.ts";
import type { Json } from "../../core/model/json.ts";
import type { Report } from "../../core/model/report.ts";
import type { Source } from "../../core/model/source.ts";
import { formatInstant } from "../../core/model/time.ts";
import { mistimedItem } from "../../core/repair/clock.ts";
import type { ComparedItems, TryResult } from "../../core/repair/repair.ts";
import { changeDiff, changePlace } from "../../core/text/phrases.ts";
import { changeBatches } from "../../store/changes.ts";
import type { Context } from "../context.ts";
import { outcomesAt, type Promoted } from "../snapshots/drift-reading.ts";
import { type Breakage, brokenPages, compareSettings, readAt } from "./breakage.ts";

/** What a server sends in place of any page. */
const errorPage =
  "<html><head><title>Error</title></head><body><div><h1>Error</h1><p>Try later</p></div></body></html>";

const mostShown = 200;

export interface ProvenSource extends TryResult {
  source: string;
  records: Json[];
  compared: ComparedItems;
}

/** Holds what a try reads on a source's newest pages against what was right on its last good ones. `context` has the try's config. */
export async function proveSource(context: Context, candidate: Promoted, breakage: Breakage): Promise<ProvenSource> {
  const { source, old, fresh, last, timed } = breakage;
  const settings = compareSettings(context);
  const outcomes = await outcomesAt(context, candidate, fresh.snapshots, fresh.at);
  const records = outcomes.flatMap(recordsOf);
  const { inBoth, gone, added, repeated } = compareItems(last, records, settings);
  const misread = inBoth.filter(({ changes }) => changes.length > 0);
  const failures = outcomes.flatMap((outcome, index) =>
    outcome.kind === "records"
      ? []
      : `new page ${index + 1} gives no records: ${describeOutcome(outcome)}${outcome.kind === "failure" && outcome.at ? ` at ${outcome.at}` : ""}`,
  );
  const unproven =
    records.length === 0
      ? "the new pages give no records"
      : `none of the ${records.length} new records has the key of an old one, so nothing proves them. One is ${showValue(records[0], 400)}`;
  // With nothing in both, that every item is missing is no news.
  const newTitles = new Set(added.map(titleOf).filter(Boolean));
  const isShown = titleFinder(fresh.texts, records);
  const missed = inBoth.length > 0 ? gone.filter((record) => isShown(record) || newTitles.has(titleOf(record))) : [];
  const leftOutBefore = inBoth.length > 0 ? added.filter(titleFinder(old.texts, last.records)) : [];
  const moments = timed.map(({ at }) => at);
  const mistimed = mistimedItem(inBoth, timed, await readAt(context, candidate, fresh, moments), settings);
  const about = (some: Json[], fault: string) => some.map((record) => `${fault}: ${showValue(record, 400)}`);
  const findings = [
    ...failures,
    ...(inBoth.length === 0 && failures.length === 0 ? [unproven] : []),
    ...misread.map(describeMisread),
    ...(mistimed
      ? [`with the clock at ${formatInstant(mistimed.at)} on both pages, ${describeMisread(mistimed)}`]
      : []),
    ...about(missed, "this item's title is on the new pages, and no record has its key"),
    ...about(leftOutBefore, "this title was on the old pages too, and gave no record there"),
    ...about(repeated.slice(0, 1), "keys repeat, and did not on the old pages"),
  ];
  const items = { inBoth: inBoth.length, same: inBoth.length - misread.length };
  const shown = [...misread, ...inBoth.filter(({ changes }) => changes.length === 0)].slice(0, mostShown);
  return {
    source,
    records,
    items,
    compared: { source, ...items, shown, added: { total: added.length, records: added.slice(0, mostShown) } },
    added: about(added, source),
    findings: findings.map((finding) => `${source}: ${finding}`),
  };
}

/** What would keep the next capture of a repaired source from being whole, or let any page pass for a listing. */
export async function selectorFindings({ store, config }: Context, before: Source, { source, old, fresh }: Breakage) {
  const { mustMatch, next, encoding } = sourceOf(config, source);
  const contents = await Promise.all(
    fresh.snapshots.map(
      async (page) =>
        new Content({ ...page, encoding: page.encoding ?? encoding ?? null, body: await store.blobs.get(page.blob) }),
    ),
  );
  const anyPage = new Content({ status: 200, headers: {}, encoding: null, body: Buffer.from(errorPage) });
  const fault = contents[0]?.fault(mustMatch);
  const findings = [
    fault && `the first new page would be quarantined: ${fault}`,
    mustMatch !== before.mustMatch &&
      anyPage.fault(mustMatch) === null &&
      "any error page would pass its mustMatch. Name something that only a listing has",
    next !== undefined &&
      old.snapshots.length > 1 &&
      !contents[0]?.has(next) &&
      `the listing had ${old.snapshots.length} pages, and nothing on the first new one matches next (${next})`,
  ];
  return findings.flatMap((finding) => (finding ? `${source}: ${finding}` : []));
}

/** All that a sweep has against a try, but for what a repair is meant to do: read the broken pages anew. */
export function sweepFindings(
  context: Context,
  report: Report,
  breakages: Breakage[],
  proven: ProvenSource[],
): string[] {
  const broken = new Set(breakages.flatMap((breakage) => brokenPages(context, breakage)));
  const repaired = new Set(breakages.map(({ source }) => source));
  const open = report.groups.filter(
    ({ standing, kind, source = "" }) => standing === "sideEffect" && !(kind === "redesigned" && repaired.has(source)),
  );
  const placeOf = ({ snapshot, source, now }: ChangeLine, isErratic: boolean) => {
    if (broken.has(snapshot)) return isErratic || now !== undefined ? "a new page" : undefined;
    return repaired.has(source) ? "an old page, which must give what it gave or nothing" : "a site that did not break";
  };
  const strays = open.flatMap(({ id, title, erratic }) =>
    [...firstChanges(context, report.id, id, (line) => placeOf(line, erratic))].map(
      ([place, line]) => `${line.source}: ${title}, on ${place}. ${changePlace(line)}  ${changeDiff(line).join("  ")}`,
    ),
  );
  const isTold = (source: string | null) =>
    proven.some((one) => one.source === source && one.items.same < one.items.inBoth);
  const others = report.findings.filter(
    ({ code, source }) => code !== "sideEffects" && code !== "redesigned" && !(code === "misread" && isTold(source)),
  );
  return [...strays, ...others.map(({ message }) => message)];
}

/** The first of a group's changes in each place. One that has no place is passed over. */
function firstChanges(
  { store }: Context,
  sweep: string,
  group: string,
  placeOf: (line: ChangeLine) => string | undefined,
) {
  const firsts = new Map<string, ChangeLine>();
  for (const batch of changeBatches(store, sweep, { group })) {
    for (const line of batch.map(({ line }): ChangeLine => JSON.parse(line))) {
      const place = placeOf(line);
      if (place !== undefined && !firsts.has(place)) firsts.set(place, line);
    }
  }
  return firsts;
}
