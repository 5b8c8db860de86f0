import { clip, formatCount, listSome, visible } from "../../core/text/words.ts";
import { type Colors, indent, verdictWord } from "../../report/terminal.ts";
import { type AuditFinding, type AuditReport, findingKinds } from "../rules/report.ts";
import { coverageOf, kindMeanings } from "./words.ts";

const mostOfAKind = 8;

export function auditTerminal(report: AuditReport, colors: Colors): string {
  const { verdict, headline, findings, counts, sources, skipped } = report;
  const sections = findingKinds.map((kind) => {
    const all = findings.filter((finding) => finding.kind === kind);
    const rows = all.slice(0, mostOfAKind).flatMap((finding) => {
      const line = `${colors.dim(finding.id)}  ${visible(placeAndTitle(finding))}`;
      const saysMore =
        kind === "mismatched" || kind === "unverifiable" || finding.repeats || finding.detail.includes("audit.ignore");
      return saysMore ? [line, ...indent([visible(finding.detail)], 10)] : [line];
    });
    if (all.length > mostOfAKind) rows.push(`and ${formatCount(all.length - mostOfAKind)} more, in the report`);
    return all.length > 0 ? [`${colors.bold(kind)}  ${colors.dim(kindMeanings[kind])}`, ...indent(rows)] : [];
  });
  const audited = new Set(sources.map(({ id }) => id));
  const cutShort = skipped.map(({ source }) => source).filter((id) => audited.has(id));
  const leftOut = skipped.map(({ source }) => source).filter((id) => !audited.has(id));
  const restsOnModel = findings.some(({ modelLabelled, command }) => modelLabelled && command);
  const notes = [
    coverageOf(counts).join(" "),
    cutShort.length > 0 && `Pages beyond maxPages were not read: ${listSome(cutShort, 5)}.`,
    leftOut.length > 0 && `Left out by audit.skip: ${listSome(leftOut, 5)}.`,
    restsOnModel && "These findings are model-labelled.",
  ].filter((note) => note !== false);
  const command = findings.find((finding) => finding.command)?.command;
  return [
    ...sections,
    [`${verdictWord(verdict, colors)}  ${headline}`, ...indent(notes)],
    command ? [`${colors.dim("Keep a finding as a golden case:")} ${visible(command)}`] : [],
  ]
    .filter((rows) => rows.length > 0)
    .map((rows) => rows.join("\n"))
    .join("\n\n");
}

/** A finding in one line of plain text, for an alert. */
export function findingLine(finding: AuditFinding): string {
  return `${finding.kind}: ${placeAndTitle(finding)}. ${finding.detail}`;
}

function placeAndTitle({ source, page, title }: AuditFinding): string {
  return `${source}${page === null ? "" : `, page ${page}`}${title === undefined ? "" : `: ${clip(title, 100)}`}`;
}
