import { recordsOf } from "../../core/compare/compare.ts";
import { editedBody, parseEdit } from "../../core/model/edit.ts";
import { NotFoundError } from "../../core/model/errors.ts";
import type { Page } from "../../core/model/page.ts";
import type { Side } from "../../core/model/side.ts";
import { formatInstant } from "../../core/model/time.ts";
import { marksOf } from "../../core/review/marks.ts";
import { outcomeView } from "../../core/review/outcome-view.ts";
import type { EvidenceView } from "../../core/review/views.ts";
import { buildSpecOf } from "../../core/text/commands.ts";
import { pageText } from "../../core/text/page-text.ts";
import { paramsBody } from "../../core/what-if/params.ts";
import { findSnapshot, hasSnapshot } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { type FinishedSweep, findPage } from "../sweep/finished.ts";
import type { PlannedSweep } from "../sweep/plan.ts";

const mostRecords = 10;
const mostAnswersSearched = 200;

/** What both builds made of one snapshot. `places` picks a record from each outcome. */
export async function evidenceOf(
  context: Context,
  { id, builds, plan }: PlannedSweep,
  prefix: string,
  places: Partial<Record<Side, number>>,
): Promise<EvidenceView> {
  const swept = findPage(context, id, prefix);
  const { snapshot, url, capturedAt, page } = swept;
  const isAboutPage = places.baseline === undefined && places.candidate === undefined;
  const outcomeOf = (side: Side) => {
    const [{ outcome }, place] = [swept[side], places[side]];
    const view = outcomeView(outcome, page.program, isAboutPage ? mostRecords : 0);
    return place === undefined ? view : { ...view, records: recordsOf(outcome).slice(place, place + 1) };
  };
  const outcomes = { baseline: outcomeOf("baseline"), candidate: outcomeOf("candidate") };
  const record = isAboutPage ? undefined : (outcomes.baseline.records[0] ?? outcomes.candidate.records[0]);
  const marks = marksOf(record, plan.settings.key);
  // A source's own files, and pruned snapshots, have no row.
  const stored = hasSnapshot(context.store, snapshot) ? findSnapshot(context.store, snapshot) : undefined;
  return {
    snapshot,
    url,
    source: page.source,
    status: page.status,
    capturedAt: formatInstant(capturedAt),
    hasScreenshot: Boolean(stored?.screenshot),
    quarantined: stored?.quarantined ?? null,
    isRecording: page.program !== undefined,
    requests: (stored?.responses ?? page.recorded).map(({ method, url, status }) => ({ method, url, status })),
    outcomes,
    marks,
    answer: page.program ? await answerHolding(context, page, marks[0]) : null,
    build: buildSpecOf(builds.candidate),
  };
}

async function answerHolding({ store }: Context, { recorded }: Page, word: string | undefined): Promise<number | null> {
  if (word === undefined) return null;
  for (const [place, { blob, headers }] of recorded.slice(0, mostAnswersSearched).entries()) {
    if (pageText(await store.blobs.get(blob), headers, null).includes(word)) return place;
  }
  return null;
}

/** A made-up case's page as both builds got it: the body that its edits are in. `place` is the case's in the report. */
export async function madeUpBody(context: Context, { id, report }: FinishedSweep, place: number) {
  const madeUp = report.madeUp?.[place];
  if (!madeUp) throw new NotFoundError(`The sweep ${id} has no such made-up page. Open the sweep again.`);
  const { page } = findPage(context, id, madeUp.snapshot);
  const edits = madeUp.replay.flatMap((word, at, words) => (words[at - 1] === "--edit" ? parseEdit(word) : []));
  const isEdited = ({ blob }: { blob: string | null }) => edits.some((edit) => blob?.startsWith(edit.blob));
  const params = paramsBody(page);
  const edited = [page, ...page.recorded, ...page.declared].find(isEdited);
  if (!edited && isEdited(params)) return { bytes: editedBody(params.bytes, params, edits), headers: {} };
  const served = { ...(edited ?? page), blob: edited?.blob ?? page.blob };
  return { ...served, bytes: editedBody(await context.store.blobs.get(served.blob), served, edits) };
}
