import { Content } from "../../capture/content.ts";
import { sourceOf } from "../../config/config.ts";
import { describeOutcome, recordsOf } from "../../core/compare/compare.ts";
import { compareItems, describeMisread } from "../../core/compare/same-items.ts";
import { titleFinder } from "../../core/history/words.ts";
import { type ChangeLine, showValue } from "../../core/model/change.ts";
import type { Json } from "../../core/model/json.ts";
import type { Report } from "../../core/model/report.ts";
import type { Source } from "../../core/model/source.ts";
import type { Proof } from "../../core/repair/repair.ts";
import { changeDiff, changePlace } from "../../core/text/phrases.ts";
import { changeBatches } from "../../store/changes.ts";
import type { Context } from "../context.ts";
import { outcomesAt, type Promoted } from "../snapshots/drift-reading.ts";
import { type Breakage, brokenPages } from "./breakage.ts";

/** What a server sends in place of any page. */
const errorPage =
  "<html><head><title>Error</title></head><body><div><h1>Error</h1><p>Try later</p></div></body></html>";

export interface ProvenSource extends Proof {
  source: string;
  records: Json[];
}

/** Holds what a try reads on a source's newest pages against what was right on its last good ones. `context` has the try's config. */
export async function proveSource(context: Context, candidate: Promoted, breakage: Breakage): Promise<ProvenSource> {
  const { source, fresh, last } = breakage;
  const { parser, compare: rules } = context.config;
  const outcomes = await outcomesAt(context, candidate, fresh.snapshots, fresh.at);
  const records = outcomes.flatMap(recordsOf);
  const { inBoth, gone } = compareItems(last, records, { key: parser.key, rules });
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
  const missed = inBoth.length > 0 ? gone.filter(titleFinder(fresh.texts, records)) : [];
  const findings = [
    ...failures,
    ...(inBoth.length === 0 && failures.length === 0 ? [unproven] : []),
    ...misread.map(describeMisread),
    ...missed.map(
      (record) =>
        `this item's title is on the new pages, and you give no record with its key: ${showValue(record, 400)}`,
    ),
  ];
  const items = { inBoth: inBoth.length, same: inBoth.length - misread.length };
  return { source, records, items, findings: findings.map((finding) => `${source}: ${finding}`) };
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
  const strays = open.flatMap(({ id, title, erratic }) => {
    const line = firstChange(
      context,
      report.id,
      id,
      ({ snapshot, now }) => erratic || now !== undefined || !broken.has(snapshot),
    );
    if (!line) return [];
    const where = broken.has(line.snapshot)
      ? "a new page"
      : repaired.has(line.source)
        ? "an old page, which must give what it gave or nothing"
        : "a site that did not break";
    return `${line.source}: ${title}, on ${where}. ${changePlace(line)}  ${changeDiff(line).join("  ")}`;
  });
  const isTold = (source: string | null) =>
    proven.some((one) => one.source === source && one.items.same < one.items.inBoth);
  const others = report.findings.filter(
    ({ code, source }) => code !== "sideEffects" && code !== "redesigned" && !(code === "misread" && isTold(source)),
  );
  return [...strays, ...others.map(({ message }) => message)];
}

function firstChange({ store }: Context, sweep: string, group: string, fits: (line: ChangeLine) => boolean) {
  for (const batch of changeBatches(store, sweep, { group })) {
    const found = batch.map(({ line }): ChangeLine => JSON.parse(line)).find(fits);
    if (found) return found;
  }
  return undefined;
}
