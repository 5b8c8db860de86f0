import type { Alert } from "../../core/model/alert.ts";
import { idOf } from "../../core/model/hash.ts";
import type { Group, Report } from "../../core/model/report.ts";
import { maskUrls } from "../../core/model/secrets.ts";
import type { SweepRequest } from "../../core/model/sweep.ts";
import { nextSteps, stepsOfFinding } from "../../core/text/commands.ts";
import {
  buildName,
  changeDiff,
  changePlace,
  groupCause,
  groupSize,
  groupSources,
  sourceStories,
  sweepTitle,
} from "../../core/text/phrases.ts";
import { clip, plural } from "../../core/text/words.ts";

const mostGroups = 5;

/** "sweep nightly", or for one that has no name, "sweep main -> fix". Alerts repeat and recover by it. */
export function sweepName({ name, baseline = "promoted", candidate }: SweepRequest): string {
  return `sweep ${name ?? `${baseline} -> ${candidate}`}`;
}

export function verdictAlert(request: SweepRequest, whole: Report, note?: string): Alert {
  // Before a long value is cut, which could part a secret from the name by which it is known.
  const report: Report = JSON.parse(JSON.stringify(whole), (_, value) =>
    typeof value === "string" ? maskUrls(value) : value,
  );
  const { id, verdict, headline, findings } = report;
  const groups = report.groups.filter(({ standing, source }) => standing === "sideEffect" && !source);
  const steps = [...findings.slice(0, 2).flatMap(stepsOfFinding), ...nextSteps(report)];
  const more = groups.length - mostGroups;
  return {
    title: `${verdict.toUpperCase()}: ${sweepName(request)}`,
    summary: [headline, sweepTitle(report), ...(note ? [note] : [])].join("\n"),
    details: [
      ...groups.slice(0, mostGroups).map(groupDetail),
      ...(more > 0 ? [{ heading: `And ${plural(more, "more group")} of side effects.`, lines: [] }] : []),
      ...findings.filter(({ code }) => code !== "sideEffects").map(({ message }) => reasonDetail(message)),
      ...sourceStories(report).map(({ heading, lines }) => ({ heading, lines: lines.map((line) => clip(line, 240)) })),
    ],
    commands: findings.some(({ next }) => next.length > 0) ? steps : [["See the report", `sweepgate show ${id}`]],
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
  const { verdict, groups, intents, golden } = report;
  const facts = [
    ...groups
      .filter(({ standing }) => standing === "sideEffect")
      .flatMap(({ id, sources }) => sources.map(({ source }) => `group ${id} ${source}`)),
    ...report.findings.map(({ code, source, id }) => (code === "sideEffects" ? code : `${code} ${source} ${id}`)),
    ...intents.filter(({ met }) => !met).map(({ id }) => `intent ${id}`),
    ...(golden?.broken ?? []).map((id) => `golden ${id}`),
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
