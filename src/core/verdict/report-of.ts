import { recordsOf } from "../compare/compare.ts";
import { inReviewOrder } from "../compare/groups/grouping.ts";
import { describeRules } from "../compare/rules.ts";
import { withoutSetAside } from "../golden/comparison.ts";
import { setAsideBy } from "../intents/approval.ts";
import type { BuildRef } from "../model/build.ts";
import { ownEntry, spread } from "../model/collections.ts";
import type { Plan } from "../model/plan.ts";
import type { SweptPage } from "../model/planned-page.ts";
import type { Check, Group, Proof, Report, ReportedBuild } from "../model/report.ts";
import type { Side } from "../model/side.ts";
import { proveCanary } from "../proof/canary.ts";
import { proveComplete } from "../proof/complete.ts";
import type { Evidence } from "../proof/evidence.ts";
import type { CodeDoubt } from "../proof/exercised.ts";
import { standingsOf } from "../proof/exercised.ts";
import { gapsOf } from "../proof/gaps.ts";
import { entryText } from "../proof/not-swept.ts";
import { notPinned, proveStaged } from "../proof/staged.ts";
import { stampsOf } from "../proof/stamps.ts";
import type { Survey } from "../proof/survey.ts";
import { doubtId, pinOf, Waivers } from "../proof/waivers.ts";
import { releaseNames } from "../release/release.ts";
import { returningIn } from "../release/withdrawal.ts";
import { describeLines } from "../text/phrases.ts";
import type { Stop } from "./findings.ts";
import {
  describeDoubt,
  findingsOf,
  misreadFinding,
  notSweptFinding,
  rolledBackFinding,
  sharedStateFinding,
  stopFinding,
  stopHeadline,
} from "./findings.ts";
import type { Judgement } from "./judgement.ts";
import { redesignOf } from "./redesign.ts";
import { decide, type ReportBody } from "./verdict.ts";

const canarySources = 16;

export interface SweepIdentity {
  id: string;
  builds: Record<Side, BuildRef>;
  plan: Plan;
}

/** A sweep's pages, by their places in the plan. */
export type ReadPages = (positions: readonly number[]) => SweptPage[];

/** The report of a sweep that compared its pages, and the doubts in it that a person may waive. */
export function reportOf(subject: SweepIdentity, evidence: Evidence, judgement: Judgement, readPages: ReadPages) {
  const { plan } = subject;
  const { survey, causes, ledger, draft } = judgement;
  const waivers = new Waivers(plan, stampsOf(evidence.code));
  const newSources = new Set(survey.newSources.keys());
  const { doubts, changedLines, outside } = standingsOf({
    plan,
    evidence,
    onPages: survey.onCompared,
    newSources,
    differing: survey.differing,
    waivers,
  });
  const snapshots = { ...plan.snapshots, compared: survey.compared, notCompared: survey.notCompared };
  const groups = inReviewOrder(
    judgement.grouping.tallies().map((tally) => tally.group(causes.of([...tally.pages.values()].flat()))),
  );
  for (const group of groups)
    if (group.kind === "reverted") group.title = `${releaseNames(plan.reverts ?? [])} reverted`;
  const returning = returningIn(plan, evidence, subject.builds.candidate.codeId, waivers);
  const { sharedState } = evidence;
  const stamps = stampsOf(evidence.code);
  const isShared =
    sharedState &&
    !waivers.reasonFor({ code: "sharedState", subject: sharedState.after, stamps, pin: pinOf(stamps.toSorted()) });
  const newEntries = (plan.newlyNotSwept ?? [])
    .map(entryText)
    .filter((subject) => !waivers.reasonFor({ code: "notSwept", subject, stamps: [] }));
  const redesigns = redesignsOf(plan, evidence, judgement, groups, readPages);
  const misread = redesigns.flatMap(({ misread }) => misread).filter((doubt) => !waivers.reasonFor(doubt));
  const sources = sourcesOf(plan, evidence, judgement, groups, redesigns);
  // A removed source needs no evidence, and what is wrong with a new one is a finding of its own.
  const settled = new Set(
    [...sources.removed, ...sources.new.filter(({ faults }) => faults.length > 0)].map(({ source }) => source),
  );
  const body: ReportBody = {
    ...nothingFound(subject),
    snapshots,
    counts: judgement.counts.totals(),
    intents: [...ledger.results(plan.limitedBy.length > 0), ...(draft ? [draft.result()] : [])],
    groups,
    gaps: plan.sources
      .filter(({ source, onlyIn }) => !settled.has(source) && onlyIn !== "baseline")
      .flatMap((source) => gapsOf(source, survey.sources.get(source.source), evidence, waivers)),
    notCompared: survey.skipped,
    newSources: [...newSources],
    sources,
    outside,
    proof: {
      ...prove(plan, evidence, survey, snapshots),
      exercised: exercisedCheck(doubts, changedLines, evidence),
      changedLines,
    },
    whatIf: { moments: evidence.whatIf?.moments ?? 0, variations: evidence.whatIf?.variations ?? 0 },
    madeUp: [
      ...judgement.madeUp.cases.values(),
      ...doubts.flatMap(({ file, cases = [] }) =>
        cases.map((one) => ({ ...one, file, finding: doubtId({ code: "untested", subject: file }) })),
      ),
    ],
    golden: evidence.golden && withoutSetAside(evidence.golden, evidence.rulings.events),
  };
  // The store's approvals are offered to every sweep, and most have nothing to do with this one.
  body.intents = body.intents.filter(
    ({ id, approval, matched, later, nearMisses }) =>
      !approval || matched + later + nearMisses.length > 0 || waivers.used.has(id) || judgement.madeUp.covering.has(id),
  );
  for (const { id, met, matched, nearMisses } of body.intents) {
    if (!met && matched === 0 && judgement.madeUp.covering.has(id))
      nearMisses.push(
        `Only a made-up page shows a change that matches \`${id}\`. If that is enough, give it \`count: { min: 0 }\`.`,
      );
  }
  const findings = [
    ...findingsOf(body, doubts),
    ...misread.map((doubt) => misreadFinding(doubt, body)),
    ...(isShared ? [sharedStateFinding(sharedState, body)] : []),
    ...newEntries.map((entry) => notSweptFinding(entry, body)),
    ...returning.map(({ release }) => rolledBackFinding(release, body)),
  ];
  // On the default branch with the change committed, a stray file must not turn "nothing was compared" into a pass.
  const isIdle =
    plan.baselineIsHead &&
    evidence.isUnedited &&
    !plan.newlyNotSwept?.length &&
    groups.length + newSources.size + findings.length === 0;
  return {
    report: isIdle ? stoppedReport(subject, { code: "nothingToCompare" }) : decide(body, findings),
    doubts: waivers.open,
  };
}

/** The report of a sweep that could not compare. */
export function stoppedReport(subject: SweepIdentity, stop: Stop): Report {
  const body = nothingFound(subject);
  return decide(body, [stopFinding(stop, body)], stopHeadline(stop));
}

function redesignsOf(plan: Plan, evidence: Evidence, { lives }: Judgement, groups: Group[], readPages: ReadPages) {
  const reviewedAt = setAsideBy(plan.approvals);
  const isCovered = (source: string) =>
    groups.every((group) => group.source !== source || group.standing === "intended");
  return Object.entries(evidence.rulings.events).flatMap(([source, { kind }]) => {
    if (kind !== "redesigned") return [];
    const turn = lives.turnOf(source);
    const newer = readPages(turn.newer);
    const after = newer.flatMap(({ candidate }) => recordsOf(candidate.outcome));
    const last = ownEntry(evidence.lastRead, source) ?? {
      records: readPages(turn.older).flatMap(({ baseline }) => recordsOf(baseline.outcome)),
    };
    const since = newer[0]?.capturedAt ?? 0;
    const found = redesignOf({ source, since, last, after }, plan.settings);
    // The first new pages were reviewed, and are pruned. The shop has moved on since.
    return (reviewedAt.get(source) ?? since) < since && isCovered(source) ? { ...found, misread: [] } : found;
  });
}

function sourcesOf(
  plan: Plan,
  evidence: Evidence,
  { survey }: Judgement,
  groups: Group[],
  redesigns: ReturnType<typeof redesignsOf>,
) {
  const mayBeEmpty = new Set(plan.sources.flatMap(({ source, allowEmpty }) => (allowEmpty ? source : [])));
  const events = Object.entries(evidence.rulings.events);
  return {
    new: [...survey.newSources].map(([source, check]) => check.view(source, mayBeEmpty.has(source))),
    removed: events.flatMap(([source, { kind }]) => {
      const own = groups.filter((group) => group.source === source);
      const pages = own.reduce((sum, { changes }) => sum + changes, 0);
      return kind === "removed" && own[0] ? { source, group: own[0].id, pages } : [];
    }),
    redesigned: redesigns.map(({ redesign }) => ({
      ...redesign,
      group: groups.find(({ source }) => source === redesign.source)?.id ?? null,
    })),
  };
}

function prove(plan: Plan, evidence: Evidence, survey: Survey, snapshots: Report["snapshots"]) {
  const live = plan.intents.filter(({ id }) => !plan.spent.includes(id));
  // A sweep of nothing but new or removed sources has no record to compare, and needs none.
  const hasEvidence = survey.recordsCompared > 0 || survey.newSources.size + survey.setAside > 0;
  const hollow = [...survey.sources.values()].find(({ newest }) => newest.hollow)?.newest.hollow;
  return {
    complete: proveComplete(snapshots, hasEvidence, survey.skipped[0]?.why ?? hollow),
    staged: proveStaged(evidence.traces, survey.stagingFault, { ...evidence.code, uninstalled: evidence.uninstalled }),
    canary: proveCanary(spread([...survey.canarySubjects.values()], canarySources), plan.settings, live),
    confirmed: evidence.confirmation.pages,
    notPinned: notPinned(evidence.traces),
  };
}

function exercisedCheck([doubt]: CodeDoubt[], changedLines: Proof["changedLines"], { traces }: Evidence): Check {
  if (doubt) return { ok: false, detail: describeDoubt(doubt) };
  const notMeasured = traces.baseline.notMeasured ?? traces.candidate.notMeasured;
  return { ok: true, detail: changedLines ? `${describeLines(changedLines)}.` : `Not measured: ${notMeasured}.` };
}

function nothingFound({ id, builds, plan }: SweepIdentity): ReportBody {
  const notRun = { ok: false, detail: "Not run." };
  return {
    format: 1,
    id,
    baseline: { ...reported(builds.baseline), why: builds.baseline.why },
    candidate: reported(builds.candidate),
    partial: plan.limitedBy.length > 0,
    limitedBy: plan.limitedBy,
    flags: plan.flags,
    snapshots: { ...plan.snapshots, compared: 0, notCompared: plan.snapshots.planned },
    counts: {
      records: 0,
      intended: 0,
      sideEffects: 0,
      unstable: 0,
      distinct: { records: 0, changed: 0, intended: 0, sideEffects: 0 },
    },
    intents: [],
    groups: [],
    gaps: [],
    notCompared: [],
    newSources: [],
    sources: { new: [], removed: [], redesigned: [] },
    outside: [],
    compare: describeRules(plan.settings.rules),
    proof: {
      complete: notRun,
      staged: notRun,
      exercised: notRun,
      canary: { ...notRun, planted: 0, blindSpots: [] },
      changedLines: null,
      confirmed: 0,
      notPinned: [],
    },
    whatIf: { moments: 0, variations: 0 },
    madeUp: [],
    golden: null,
  };
}

export function reported({ spec, id, origin }: BuildRef): ReportedBuild {
  return { spec, id, commit: origin.kind === "git" ? origin.commit : undefined };
}
