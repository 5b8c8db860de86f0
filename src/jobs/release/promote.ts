import { UserError } from "../../core/model/errors.ts";
import type { Report } from "../../core/model/report.ts";
import type { Release, StoredPatch } from "../../core/release/release.ts";
import { type Course, courseOf, type PromoteRequest, promotionRefusal } from "../../core/verdict/promotion.ts";
import { writeOwedChangeSets } from "../../store/change-sets.ts";
import { currentRelease, idsOf, listAcceptances } from "../../store/decisions.ts";
import { postAlert } from "../../store/outbox.ts";
import { hasApprovals } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { overrideAlert } from "../service/sweep-alerts.ts";
import type { FinishedSweep } from "../sweep/finished.ts";
import { releaseAlert, rollbackAlert } from "./alerts.ts";
import { rollbackPatch } from "./fresh-pages.ts";
import { takeUpNewDesign } from "./new-design.ts";
import { type Handover, patchFor, patchOrNote } from "./patch.ts";
import { archiveOf, recordRelease } from "./record.ts";
import { promotionFacts, promotionRefusalOf, releasesOnPass } from "./refusal.ts";

/** Makes a sweep's candidate the promoted build, as a new release. */
export async function promote(context: Context, sweep: FinishedSweep, request: PromoteRequest = {}): Promise<Release> {
  const { store } = context;
  const reason = request.override?.trim() ?? null;
  if (reason === "") throw new UserError("The override has no reason. Say why this build must go out.");
  const facts = promotionFacts(context, sweep);
  refuse(promotionRefusal(facts, request));

  const course = courseOf(facts, request);
  const last = facts.releases[0]?.number ?? 0;
  const build = sweep.builds.candidate;
  const archive = await archiveOf(context, build);
  await takeUpNewDesign(context, sweep);
  const patch = await patchOf(
    context,
    sweep,
    facts.releases[0] ?? { build: sweep.builds.baseline },
    course,
    reason !== null,
  );
  const restored = facts.releases.find(({ number }) => number === course.restores);
  const spentIntents = restored?.spentIntents ?? acceptedIn(context, sweep);

  const release = store.db.transaction(() => {
    refuse(promotionRefusalOf(context, sweep, request));
    const isAsJudged = hasApprovals(store, sweep.id, sweep.plan);
    if (!isAsJudged || (currentRelease(store)?.number ?? 0) !== last) {
      refuse("Something else was decided meanwhile, so nothing was released. Look at the sweep again.");
    }
    const { restores, undoes } = course;
    const made = recordRelease(context, {
      build,
      archive,
      sweep: sweep.id,
      reason,
      restores,
      undoes,
      spentIntents,
      patch,
    });
    if (reason) postAlert(store, restores === null ? overrideAlert(sweep.report, reason) : rollbackAlert(made));
    else if (changesRecords(sweep.report, patch))
      postAlert(store, releaseAlert(made, sweep.report, sweep.request.trigger === "repair"));
    return made;
  });
  // The release stands even so: the file stays owed, and its delivery says why.
  await writeOwedChangeSets(store).catch(() => {});
  return release;
}

/** Releases a named sweep that has passed, if its entry says `promote: auto` and nothing speaks against it. */
export async function promoteIfDue(context: Context, sweep: FinishedSweep): Promise<Release | undefined> {
  if (!releasesOnPass(context, sweep) || promotionRefusalOf(context, sweep)) return undefined;
  return promote(context, sweep).catch((error) => {
    // Another decision came first, which is no fault of this sweep's.
    if (promotionRefusalOf(context, sweep)) return undefined;
    throw error;
  });
}

/** A change may show only on pages that are no longer listed, and the next such item will have it. */
function changesRecords({ counts }: Report, { upserts, deletes }: StoredPatch): boolean {
  return counts.intended + upserts + deletes > 0;
}

function patchOf(
  context: Context,
  sweep: FinishedSweep,
  outgoing: Handover["outgoing"],
  course: Course,
  isOverride: boolean,
) {
  const { builds, plan } = sweep;
  const removed = plan.sources.flatMap(({ source, onlyIn }) => (onlyIn === "baseline" ? source : []));
  const handover = { outgoing, incoming: builds.candidate, approvals: plan.approvals, removed };
  if (course.restores !== null) return rollbackPatch(context, handover);
  return isOverride ? patchOrNote(context, handover) : patchFor(context, handover);
}

/** They were written after the candidate was pinned, so it does not hold them itself. */
function acceptedIn({ store }: Context, { report }: FinishedSweep): string[] {
  const used = new Set(report.intents.map(({ id }) => id));
  return listAcceptances(store)
    .flatMap(idsOf)
    .filter((id) => used.has(id));
}

function refuse(refusal: string | undefined): void {
  if (refusal) throw new UserError(refusal);
}
