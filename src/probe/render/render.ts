import { buildName } from "../../core/text/phrases.ts";
import { formatCount, visible } from "../../core/text/words.ts";
import { codeBlock, escapeMarkdown, markdownTable } from "../../report/markup.ts";
import { renderTable } from "../../report/table.ts";
import type { Colors } from "../../report/terminal.ts";
import type { ProbeVerdict } from "../rules/report.ts";
import { adviceFor, type Item, type ProbeReport, type ReportSection, sectionsOf } from "./sections.ts";

const mostItems = 50;
const widestTable = 500;
const tints: Record<ProbeVerdict, "green" | "red" | "yellow"> = {
  sound: "green",
  findings: "red",
  inconclusive: "yellow",
};

/** The verdict stands last, but for its reasons and the way out. */
export function probeTerminal(report: ProbeReport, colors: Colors): string {
  const tinted = (line: string) =>
    line.startsWith("-") ? colors.red(line) : line.startsWith("+") ? colors.green(line) : line;
  const itemLines = ({ line, code = [], isDiff }: Item) => [
    visible(line),
    ...code.map(visible).map((each) => `  ${isDiff ? tinted(each) : each}`),
  ];
  const section = ({ title, items = [], table = [] }: ReportSection) => {
    const more =
      items.length > mostItems ? [`and ${formatCount(items.length - mostItems)} more. --out DIR writes them all.`] : [];
    const lines = [...aligned(table), ...items.slice(0, mostItems).flatMap(itemLines), ...more];
    return [colors.bold(visible(title)), ...lines.map((line) => `  ${line}`)];
  };
  const verdict = colors.bold(colors[tints[report.verdict]](report.verdict.toUpperCase()));
  const remarks = remarksOf(report).flatMap(({ line, code = [] }) => [line, ...code]);
  return [
    [visible(titleOf(report))],
    ...sectionsOf(report).map(section),
    [`${verdict}  ${visible(report.headline)}`, ...remarks.map((line) => `  ${visible(line)}`)],
  ]
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

export function probeMarkdown(report: ProbeReport): string {
  const item = ({ line, code = [], isDiff }: Item) => [
    escapeMarkdown(line),
    ...(code.length > 0 ? [codeBlock(code, isDiff ? "diff" : "text")] : []),
  ];
  const section = ({ title, items = [], table: [head, ...rows] = [] }: ReportSection) => [
    `## ${escapeMarkdown(title)}`,
    ...(head ? [markdownTable(head, rows)] : []),
    ...items.flatMap(item),
  ];
  const blocks = [
    `# ${escapeMarkdown(titleOf(report))}`,
    `**${report.verdict.toUpperCase()}** ${escapeMarkdown(report.headline)}`,
    ...remarksOf(report).flatMap(item),
    ...sectionsOf(report).flatMap(section),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function titleOf({ probe, build }: ProbeReport): string {
  return `Probe ${probe}: ${buildName(build)}`;
}

/** What follows a reason's first line is a command's output. */
function remarksOf(report: ProbeReport): Item[] {
  return [...report.reasons, ...report.notes, ...adviceFor(report)].map((text) => {
    const [line = "", ...code] = text.split("\n");
    return { line, code };
  });
}

function aligned(table: string[][]): string[] {
  return renderTable(
    table.map((cells) => cells.map(visible)),
    widestTable,
  ).lines;
}
