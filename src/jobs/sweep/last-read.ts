import { recordsOf } from "../../core/compare/compare.ts";
import type { LastRead } from "../../core/compare/same-items.ts";
import { pageFor } from "../../core/model/planned-page.ts";
import { lastSeen } from "../../store/snapshots.ts";
import { plannedPage, sweptPage } from "../../store/sweep-pages.ts";
import { parsePages } from "../parsing/parse.ts";
import type { Judged } from "./judge.ts";
import type { Sweeping } from "./sweeping.ts";

/** For each redesigned source, runs the baseline on the last pages in the old design, at the instant of the first new ones. */
export async function readLastPages(sweeping: Sweeping, { judgement, evidence }: Judged) {
  const { context, executor, builds, id, signal } = sweeping;
  const { store } = context;
  const read: [string, LastRead][] = [];
  for (const [source, event] of Object.entries(evidence.rulings.events)) {
    if (event.kind !== "redesigned" || event.since === undefined) continue;
    const now = event.since;
    // An unchanged page keeps its first instant, so the last capture's pages may be of several.
    const older = judgement.lives.turnOf(source).allOlder.map((position) => {
      const { snapshot, capturedAt } = plannedPage(store, id, position);
      return { position, seenAt: lastSeen(store, snapshot) ?? capturedAt };
    });
    const lastAt = older.reduce((last, { seenAt }) => Math.max(last, seenAt), Number.NEGATIVE_INFINITY);
    const last = older.flatMap(({ position, seenAt }) => (seenAt === lastAt && sweptPage(store, id, position)) || []);
    const pages = last.map((page) => ({ ...pageFor("baseline", page), now }));
    const { results } = await parsePages(context, executor, builds.baseline, pages, { signal });
    const records = last.flatMap(({ baseline }) => recordsOf(baseline.outcome));
    read.push([source, { records, later: results.flatMap(({ outcome }) => recordsOf(outcome)) }]);
  }
  return Object.fromEntries(read);
}
