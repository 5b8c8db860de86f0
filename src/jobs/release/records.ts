import { describeOutcome, recordsOf } from "../../core/compare/compare.ts";
import { setAsideBy } from "../../core/intents/approval.ts";
import type { Outcome } from "../../core/model/outcome.ts";
import type { Page } from "../../core/model/page.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { jsonLine, rowKeyOf } from "../../core/release/patch.ts";
import { isGood } from "../../core/snapshots/retention.ts";
import { clip } from "../../core/text/words.ts";
import type { Holdings } from "../../core/verdict/selection.ts";
import { outcomeRow, toResult } from "../../store/outcomes.ts";
import { captureStates } from "../../store/readings.ts";
import { lastSeen, snapshotsOf } from "../../store/snapshots.ts";
import { yieldIfBusy } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { resolveSpec } from "../parsing/builds.ts";
import { type Executor, requireAdapter } from "../parsing/executor.ts";
import { pagesOf } from "../parsing/pages.ts";
import { openRun, parseInto } from "../parsing/parse.ts";
import { holdingsOf } from "../sweep/holdings.ts";
import { spentBy } from "../sweep/intents.ts";

export interface RecordsRequest {
  /** Globs. Left out, all that are swept. */
  sources?: string[];
  /** A build spec. Left out, the promoted build. */
  build?: string;
}

export interface Records {
  /** The sources that are left out, since some of their records would be missing. */
  unread: { source: string; why: string }[];
  /** JSON Lines, in pieces. */
  text: Iterable<string>;
}

/** A build's records for each source's newest good capture. All is parsed first, so what is missing is known at once. */
export async function currentRecords(
  context: Context,
  executor: Executor,
  request: RecordsRequest,
  signal?: AbortSignal,
): Promise<Records> {
  const { store, config } = context;
  requireAdapter(context);
  const build = await resolveSpec(context, request.build ?? "promoted");
  const setAside = setAsideBy((await spentBy(context, build)).approvals);
  const holdings = await holdingsOf(context, { trigger: "cli", sources: request.sources }, { setAside });
  const unread = new Map<string, string>();
  const snapshots = holdings.flatMap((held) => {
    const pages = newestGoodPages(context, held);
    if (!pages) unread.set(held.source.id, "it has no good capture");
    return pages ?? [];
  });

  const pages = await pagesOf(context, snapshots);
  const items = snapshots.map((snapshot, index) => ({ snapshot, page: pages[index] as Page, outcome: 0 }));
  const take = (item: (typeof items)[number], outcome: number) => Object.assign(item, { outcome });
  await parseInto(context, executor, openRun(context, build), items, take, { signal });
  const outcomeOf = (id: number) => toResult(outcomeRow(store, id)).outcome;
  for (const { snapshot, outcome } of items) {
    const why = whyUnread(outcomeOf(outcome));
    if (why && !unread.has(snapshot.source)) unread.set(snapshot.source, `${snapshot.url}: ${clip(why, 200)}`);
    await yieldIfBusy();
  }

  function* text(): Generator<string> {
    for (const { snapshot, outcome } of items.filter(({ snapshot }) => !unread.has(snapshot.source))) {
      const { source, url, id, capturedAt } = snapshot;
      const place = { seenAt: new Date(lastSeen(store, id) ?? capturedAt).toISOString(), url, snapshot: id };
      yield recordsOf(outcomeOf(outcome))
        .map((record) => jsonLine({ source, key: rowKeyOf(record, config.parser.key), record, ...place }))
        .join("");
    }
  }
  return { unread: [...unread].map(([source, why]) => ({ source, why })), text: text() };
}

/** None for a source that is retired or removed, and undefined for one that should have some. */
function newestGoodPages({ store, config }: Context, held: Holdings<Snapshot>): readonly Snapshot[] | undefined {
  const { source, fixtures, newest, setAsideBefore = Number.NEGATIVE_INFINITY } = held;
  if (source.retired !== undefined) return [];
  if (!newest) return fixtures.length > 0 ? fixtures : undefined;
  const isRemoved = newest.at < setAsideBefore && !config.sources.some(({ id }) => id === source.id);
  if (isRemoved) return [];
  const good = captureStates(store, source.id).find((state) => isGood(state) && state.at >= setAsideBefore);
  return good && snapshotsOf(store, good.id);
}

function whyUnread(outcome: Outcome): string | undefined {
  if (outcome.unanswered?.length) return "the parser made a request that has no stored response";
  return outcome.kind === "records" ? undefined : describeOutcome(outcome);
}
