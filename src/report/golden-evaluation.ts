import { accuracyText, type CaseResult, type GoldenReport, type Tally } from "../core/golden/evaluation.ts";
import { formatCount, listSome, plural, shellWord, visible } from "../core/text/words.ts";
import { escapeMarkdown, markdownTable } from "./markup.ts";
import { type Colors, indent, verdictWord } from "./terminal.ts";

const mostCases = 15;
const mostTallies = 8;

/** What makes a run fail, a line each. */
export function goldenProblems({ cases, staleKnownFailures }: GoldenReport): string[] {
  const unexpected = cases.filter(({ passed, knownFailure }) => !passed && knownFailure === undefined);
  return [
    ...unexpected.map(({ id, faults }) => `${id}: ${faults.join("; ")}`),
    ...staleKnownFailures.map((id) => `${id}: passes now. Remove its knownFailure.`),
  ];
}

export function goldenTerminal(report: GoldenReport, colors: Colors): string {
  const failures = report.cases.filter(({ passed }) => !passed);
  const rows = failures
    .slice(0, mostCases)
    .flatMap((result) => [
      colors.bold(result.id) + colors.dim(visible(marksOf(report, result))),
      ...indent(result.faults.map(visible)),
    ]);
  const tallies = (all: Tally[]) => {
    const shown = all.slice(0, mostTallies);
    const width = Math.max(...shown.map(({ name }) => name.length));
    const lines = shown.map(
      (tally) =>
        `${visible(tally.name).padEnd(width)}  ${accuracyText(tally).padStart(5)}  ${tally.passed}/${tally.total}`,
    );
    const rest = all.slice(mostTallies);
    return rest.length > 0
      ? [...lines, `and ${formatCount(rest.length)} more, at ${accuracyText(rest[0] as Tally)} or better`]
      : lines;
  };
  const section = (title: string, lines: string[]) => (lines.length > 0 ? [colors.bold(title), ...indent(lines)] : []);
  return [
    section(
      "Failures",
      failures.length > mostCases ? [...rows, `and ${failures.length - mostCases} more, in REPORT.md`] : rows,
    ),
    section("By field", tallies(report.byField)),
    section("By source", tallies(report.bySource)),
    section(
      "Since the last run",
      sinceLastRun(report).map(([what, ids]) => `${what}: ${listSome(ids, 5)}`),
    ),
    [`${verdictWord(report.verdict, colors)}  ${report.headline}`, ...indent(waysOut(report))],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

export function goldenMarkdown(report: GoldenReport): string {
  const { verdict, headline, build, evalNow, cases } = report;
  const table = (title: string, head: string[], rows: string[][]) =>
    rows.length > 0 && `## ${title}\n\n${markdownTable(head, rows)}`;
  const tallies = (name: string, all: Tally[]) =>
    table(
      `By ${name.toLowerCase()}`,
      [name, "Accuracy", "Passed"],
      all.map((one) => [one.name, accuracyText(one), `${one.passed} of ${one.total}`]),
    );
  const idRows = (lists: [string, string[]][]) => lists.map(([what, ids]) => [what, ids.join(", ")]);
  const failures = cases.filter(({ passed }) => !passed);
  const sections = [
    `# Golden set: ${verdict.toUpperCase()}`,
    `**${headline}** Build ${escapeMarkdown(build)}, with the clock at ${evalNow}.`,
    waysOut(report)
      .map((sentence) => `- ${sentence}`)
      .join("\n"),
    table(
      "Failures",
      ["Case", "Source", "What is wrong"],
      failures.map((one) => [one.id + marksOf(report, one), one.source, one.faults.join("; ")]),
    ),
    table("Since the last run", ["", "Cases"], idRows(sinceLastRun(report))),
    tallies("Field", report.byField),
    tallies("Source", report.bySource),
    table(
      "Other cases",
      ["", "Cases"],
      idRows(
        filled({ Unlabelled: report.unlabelled, Retired: report.retired, "Model-labelled": report.modelLabelled }),
      ),
    ),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

function sinceLastRun({ newlyBroken, newlyFixed, relabelled, removed }: GoldenReport) {
  return filled({
    "Newly broken": newlyBroken,
    "Newly fixed": newlyFixed,
    Relabelled: relabelled,
    "No longer scored": removed,
  });
}

function filled(lists: Record<string, string[]>): [string, string[]][] {
  return Object.entries(lists).filter(([, ids]) => ids.length > 0);
}

function marksOf({ modelLabelled }: GoldenReport, { id, knownFailure }: CaseResult): string {
  const marks = [knownFailure && `known failure: ${knownFailure}`, modelLabelled.includes(id) && "model-labelled"];
  return marks.map((mark) => (mark ? ` (${mark})` : "")).join("");
}

function waysOut({ failed, knownFailures, staleKnownFailures, unlabelled, total }: GoldenReport): string[] {
  const repin = (id: string) => `\`sweepgate golden repin ${shellWord(id)} --set FIELD=VALUE --reason TEXT\``;
  const [broken, blank] = [failed.find((id) => !knownFailures.includes(id)), unlabelled[0]];
  return [
    broken && `Mend the parser, mark the case with \`knownFailure\`, or correct a wrong label: ${repin(broken)}`,
    staleKnownFailures.length > 0 &&
      `Remove \`knownFailure\` from what passes now: ${listSome(staleKnownFailures, 10)}`,
    blank &&
      `Read the ${plural(unlabelled.length, "unlabelled case's page", "unlabelled cases' pages")} and say what is true: ${repin(blank)}`,
    total === 0 && !blank && "Draw cases with `sweepgate golden sample`.",
  ].filter((sentence) => typeof sentence === "string");
}
