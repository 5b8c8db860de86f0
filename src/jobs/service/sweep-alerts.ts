import type { Alert } from "../../core/model/alert.ts";
import { idOf } from "../../core/model/hash.ts";
import type { Group, Report } from "../../core/model/report.ts";
import type { SweepRequest } from "../../core/model/sweep.ts";
import {
  buildName,
  changeDiff,
  changePlace,
  groupCause,
  groupSize,
  groupSources,
  nextSteps,
  proofChecks,
  sweepTitle,
} from "../../core/text/phrases.ts";
import { clip, plural } from "../../core/text/words.ts";

const mostGroups = 5;

/** "sweep nightly", or for one that has no name, "sweep main -> fix". Alerts repeat and recover by it. */
export function sweepName({ name, baseline = "promoted", candidate }: SweepRequest): string {
  return `sweep ${name ?? `${baseline} -> ${candidate}`}`;
}

export function verdictAlert(request: SweepRequest, report: Report, note?: string): Alert {
  const { id, verdict, headline, reasons } = report;
  const groups = report.groups.filter(({ standing }) => standing === "sideEffect");
  const more = groups.length - mostGroups;
  return {
    title: `${verdict.toUpperCase()}: ${sweepName(request)}`,
    summary: [headline, sweepTitle(report), ...(note ? [note] : [])].join("\n"),
    details: [
      ...groups.slice(0, mostGroups).map(groupDetail),
      ...(more > 0 ? [{ heading: `And ${plural(more, "more group")} of side effects.`, lines: [] }] : []),
      // The first reason only says that there are side effects.
      ...reasons.slice(groups.length > 0 ? 1 : 0).map(reasonDetail),
    ],
    commands: groups.length > 0 ? nextSteps(report) : [["See the report", `sweepgate show ${id}`]],
    path: `/sweeps/${id}`,
  };
}

export function errorAlert(request: SweepRequest, id: string, error: string): Alert {
  return {
    title: `ERROR: ${sweepName(request)}`,
    summary: `The sweep ${id} could not be finished.\n${error}`,
    path: `/sweeps/${id}`,
  };
}

export function overrideAlert(report: Report, reason: string): Alert {
  return {
    title: `Promoted by override: ${buildName(report.candidate)}`,
    summary: `Reason: ${reason}\n${report.verdict.toUpperCase()}  ${report.headline}\n${sweepTitle(report)}`,
    path: `/sweeps/${report.id}`,
  };
}

/** The same while the same things are wrong, however many pages show them and whatever else was committed. */
export function findingOf(report: Report): string {
  const { verdict, groups, intents, gaps, golden, proof } = report;
  const facts = [
    ...groups
      .filter(({ standing }) => standing === "sideEffect")
      .flatMap(({ id, sources }) => sources.map(({ source }) => `group ${id} ${source}`)),
    ...intents.filter(({ met }) => !met).map(({ id }) => `intent ${id}`),
    ...gaps.filter(({ matters }) => matters).map(({ kind, source }) => `gap ${kind} ${source}`),
    ...(golden?.broken ?? []).map((id) => `golden ${id}`),
    ...proofChecks(report).map(({ name, ok }) => `proof ${name} ${ok}`),
    ...(proof.exercised.ok ? [] : (proof.changedLines?.notRun ?? []).map(({ file }) => `not run ${file}`)),
  ];
  return idOf(verdict, report.snapshots.compared > 0 || report.headline, [...new Set(facts)].sort());
}

function groupDetail(group: Group) {
  const examples = group.examples.slice(0, 2).flatMap((change) => [changePlace(change), ...changeDiff(change)]);
  return {
    heading: `${group.title}: ${groupSize(group)}, in ${groupSources(group)} (group ${group.id})`,
    lines: [...examples, ...groupCause(group)].map((line) => clip(line.replaceAll("\n", " "), 240)),
  };
}

/** A reason of several lines holds a program's output. */
function reasonDetail(reason: string) {
  const [heading = "", ...lines] = reason.split("\n");
  return { heading, lines };
}
