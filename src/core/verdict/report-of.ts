import type { Causes } from "../compare/groups/causes.ts";
import { inReviewOrder } from "../compare/groups/grouping.ts";
import { describeRules } from "../compare/rules.ts";
import type { BuildRef } from "../model/build.ts";
import { spread } from "../model/collections.ts";
import type { Plan } from "../model/plan.ts";
import type { Proof, Report, ReportedBuild } from "../model/report.ts";
import type { Side } from "../model/side.ts";
import { proveCanary } from "../proof/canary.ts";
import { type SideHits, type TracedLine, traceLines } from "../proof/changed-code.ts";
import { proveComplete } from "../proof/complete.ts";
import type { Evidence } from "../proof/evidence.ts";
import { proveExercised } from "../proof/exercised.ts";
import { gapsOf } from "../proof/gaps.ts";
import { notPinned, proveStaged } from "../proof/staged.ts";
import type { Survey } from "../proof/survey.ts";
import type { Judgement } from "./judgement.ts";
import { decide, type ReportBody, type Stop } from "./verdict.ts";

const canarySources = 16;

export interface SweepIdentity {
  id: string;
  builds: Record<Side, BuildRef>;
  plan: Plan;
}

/** The report of a sweep that compared its pages. */
export function reportOf(subject: SweepIdentity, evidence: Evidence, judgement: Judgement, causes: Causes): Report {
  const { plan } = subject;
  const { survey } = judgement;
  const lines = traceLines(evidence.code.lines, evidence.traces);
  const snapshots = { ...plan.snapshots, compared: survey.compared, notCompared: survey.notCompared };
  const unstable = evidence.confirmation.instability.baseline;
  const gapFacts = { code: evidence.code, lines, anywhere: survey.anywhere, atImport: atImportOf(evidence), unstable };
  const groups = judgement.grouping.tallies().map((tally) => tally.group(causes.of([...tally.pages.values()].flat())));
  return withVerdict({
    ...nothingFound(subject),
    snapshots,
    counts: judgement.counts(),
    intents: judgement.ledger.results(plan.limitedBy.length > 0),
    groups: inReviewOrder(groups),
    gaps: plan.sources.flatMap((source) => gapsOf(source, survey.sources.get(source.source), gapFacts)),
    notCompared: survey.skipped,
    newSources: [...survey.newSources],
    proof: prove(plan, evidence, survey, lines, snapshots),
    golden: evidence.golden,
  });
}

/** The report of a sweep that could not compare. */
export function stoppedReport(subject: SweepIdentity, stop: Stop): Report {
  return withVerdict(nothingFound(subject), stop);
}

function prove(
  plan: Plan,
  evidence: Evidence,
  survey: Survey,
  lines: TracedLine[],
  snapshots: Report["snapshots"],
): Proof {
  const { baseline, candidate } = evidence.traces;
  const notMeasured = baseline.notMeasured ?? candidate.notMeasured;
  const isLoaded = (file: string) => file in baseline.loaded || file in candidate.loaded;
  const live = plan.intents.filter(({ id }) => !plan.spent.includes(id));
  return {
    complete: proveComplete(snapshots, survey.recordsCompared, survey.skipped[0]?.why),
    staged: proveStaged(evidence.traces, survey.stagingFault, { ...evidence.code, uninstalled: evidence.uninstalled }),
    ...proveExercised({
      lines,
      untracedCode: evidence.untracedCode.map((file) => ({ file, loaded: isLoaded(file) })),
      onPages: survey.onCompared,
      atImport: atImportOf(evidence),
      unexercised: plan.unexercised,
      notMeasured,
      knowsLoaded: notMeasured === null || Object.keys(candidate.loaded).length > 0,
    }),
    canary: proveCanary(spread([...survey.canarySubjects.values()], canarySources), plan.settings, live),
    confirmed: evidence.confirmation.pages,
    notPinned: notPinned(evidence.traces),
  };
}

function atImportOf({ traces }: Evidence): SideHits {
  return { baseline: traces.baseline.atImport, candidate: traces.candidate.atImport };
}

function withVerdict(findings: ReportBody, stop?: Stop): Report {
  const { format, id, ...rest } = findings;
  return { format, id, ...decide(findings, stop), ...rest };
}

function nothingFound({ id, builds, plan }: SweepIdentity): ReportBody {
  const notRun = { ok: false, detail: "Not run." };
  return {
    format: 1,
    id,
    baseline: reported(builds.baseline),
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
    golden: null,
  };
}

export function reported({ spec, id, origin }: BuildRef): ReportedBuild {
  return { spec, id, commit: origin.kind === "git" ? origin.commit : undefined };
}
