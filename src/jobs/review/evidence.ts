import { describeOutcome, recordsOf } from "../../core/compare/compare.ts";
import type { Side } from "../../core/model/side.ts";
import { formatInstant } from "../../core/model/time.ts";
import type { EvidenceView } from "../../core/review/views.ts";
import { findSnapshot, hasSnapshot } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { findPage } from "../sweep/finished.ts";

const mostRecords = 10;

/** What both builds made of one snapshot. `places` picks a record from each outcome. */
export function evidenceOf(
  context: Context,
  sweep: string,
  prefix: string,
  places: Partial<Record<Side, number>>,
): EvidenceView {
  const swept = findPage(context, sweep, prefix);
  const { snapshot, url, capturedAt, page } = swept;
  const isAboutPage = places.baseline === undefined && places.candidate === undefined;
  const outcomeOf = (side: Side) => {
    const [all, place] = [recordsOf(swept[side].outcome), places[side]];
    const picked = place === undefined ? [] : all.slice(place, place + 1);
    const records = isAboutPage ? all.slice(0, mostRecords) : picked;
    return { summary: describeOutcome(swept[side].outcome), total: all.length, records };
  };
  return {
    snapshot,
    url,
    source: page.source,
    status: page.status,
    capturedAt: formatInstant(capturedAt),
    // A source's own files, and pruned snapshots, have no row.
    hasScreenshot: hasSnapshot(context.store, snapshot) && findSnapshot(context.store, snapshot).screenshot !== null,
    outcomes: { baseline: outcomeOf("baseline"), candidate: outcomeOf("candidate") },
  };
}
