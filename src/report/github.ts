import type { Group, Report } from "../core/model/report.ts";
import * as say from "../core/text/phrases.ts";
import { clip, plural, visible } from "../core/text/words.ts";

/** GitHub shows ten annotations of a level for each step, and adds an error of its own for the exit code. */
const mostOfALevel = 9;

interface Annotation {
  title: string;
  lines: string[];
  file?: string;
  line?: number;
}

/**
 * Text that the Actions runner cannot take for a command. It obeys `::` at the start of a line and `##[` anywhere,
 * on stdout and stderr alike. The escapes are JSON's own, so a JSON document keeps its value.
 */
export function withoutWorkflowCommands(text: string): string {
  return text.replace(/#(?=\p{DI}*#\p{DI}*\[)/gu, "\\u0023").replace(/(?<=(?:^|[\r\n])[^\S\r\n]*):(?=:)/g, "\\u003a");
}

/** Turns a place in the build into one in the pull request, if it has one there. */
export type Locate = (file: string, line: number | undefined) => Pick<Annotation, "file" | "line">;

/** A sweep as workflow commands. */
export function renderAnnotations(report: Report, locate: Locate): string[] {
  const verdict = {
    title: `Sweepgate: ${report.verdict.toUpperCase()}`,
    lines: [report.headline, ...reasonLines(report)],
  };
  const sideEffects = report.groups.filter(({ standing }) => standing === "sideEffect").map(sideEffect);
  const gaps = report.gaps.map((gap) => ({ title: `Gap in ${gap.source}`, lines: [say.gapState(gap)] }));
  const commands = (level: string, annotations: Annotation[]) =>
    withinLimit(annotations).map((one) => command(level, { ...one, ...(one.file && locate(one.file, one.line)) }));
  return [
    ...(report.verdict === "pass" ? commands("notice", [verdict]) : commands("error", [verdict, ...sideEffects])),
    ...commands("warning", [...gaps, ...linesNotRun(report)]),
  ];
}

function reasonLines({ reasons, headline }: Report): string[] {
  return reasons.slice(0, 10).flatMap((reason) => reason.replace(headline, "").trim().split(/\r?\n/));
}

/** It stands at the line that threw, else in the changed code that is its likeliest cause. */
function sideEffect(group: Group): Annotation {
  const [example] = group.examples;
  const [, file, line] = /^(.+):(\d+)$/.exec(example?.at ?? "") ?? [];
  return {
    ...(file ? { file, line: Number(line) } : group.causes[0]),
    title: `Side effect: ${group.title}`,
    lines: [
      `${say.groupSize(group)} in ${say.groupSources(group)} (group ${group.id})`,
      ...(example ? [say.changePlace(example), ...say.changeDiff(example)] : []),
    ],
  };
}

function linesNotRun({ proof }: Report): Annotation[] {
  return (proof.changedLines?.notRun ?? [])
    .filter(({ side }) => side === "candidate")
    .map(({ file, line }) => ({
      file,
      line,
      title: "Changed line never ran",
      lines: ["No snapshot reaches this line, so the sweep says nothing of it."],
    }));
}

function withinLimit(annotations: Annotation[]): Annotation[] {
  if (annotations.length <= mostOfALevel) return annotations;
  const rest = plural(annotations.length - mostOfALevel + 1, "other");
  return [
    ...annotations.slice(0, mostOfALevel - 1),
    { title: "Sweepgate", lines: [`And ${rest}, in the job summary.`] },
  ];
}

function command(level: string, { title, lines, file, line }: Annotation): string {
  const properties = Object.entries({ ...(file && { file, line }), title: plain(clip(title, 200)) })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  const message = clip(lines.map(plain).join("\n"), 4000).replace(/[%\n]/g, encodeURIComponent);
  return `::${level} ${properties.join(",")}::${message}`;
}

function plain(text: string): string {
  return withoutWorkflowCommands(visible(text));
}
