import { showPair, showValue } from "../../core/model/change.ts";
import { clip, listSome, plural, shortId } from "../../core/text/words.ts";
import type { CommandClockReport } from "../rules/clock.ts";
import type { GuardsReport } from "../rules/guards.ts";
import type { BuildClockReport } from "../rules/moving.ts";
import {
  type MutantResult,
  type MutantStatus,
  type MutantsReport,
  type SuggestedCase,
  scoreLine,
} from "../rules/mutants.ts";
import type { ProbeSummary } from "../rules/report.ts";

export type ProbeReport =
  | GuardsReport
  | CommandClockReport
  | BuildClockReport
  | MutantsReport
  | (ProbeSummary & { probe: "guards" | "clock" | "mutants"; stopped: true });

/** A part of a report, as plain text that the terminal and Markdown each escape in their own way. */
export interface ReportSection {
  title: string;
  items?: Item[];
  table?: string[][];
}

export interface Item {
  line: string;
  code?: string[];
  isDiff?: boolean;
}

const mostLinesASide = 6;

export function sectionsOf(report: ProbeReport): ReportSection[] {
  return allSections(report).filter(({ items = [], table = [] }) => items.length > 0 || table.length > 1);
}

function allSections(report: ProbeReport): ReportSection[] {
  if ("stopped" in report) return [];
  if (report.probe === "guards") return guardSections(report);
  if (report.probe === "mutants") return mutantSections(report);
  return "runs" in report ? runSections(report) : fieldSections(report);
}

function guardSections({ guards }: GuardsReport): ReportSection[] {
  const rows = guards.map(({ rule, files, uses, findings, doubts }) => {
    const state = doubts.length > 0 ? "cannot tell" : findings.length > 0 ? "broken" : "held";
    return [state, rule, String(files), String(uses)];
  });
  const broken = guards.map(({ rule, reason, findings }) => ({
    title: `Broken: ${rule}${reason ? ` (${reason})` : ""}`,
    items: findings.map((found) => ({
      line: `${found.file}:${found.line}  ${found.function} ${found.message}`,
      code: [found.text],
    })),
  }));
  return [{ title: "Guards", table: [["state", "rule", "files", "uses"], ...rows] }, ...broken];
}

function runSections({ command, runs }: CommandClockReport): ReportSection[] {
  const rows = runs.map((run) => [
    run.stage,
    run.localTime,
    `${run.exitCode ?? "none"}`,
    `${run.tests ?? "?"}`,
    run.differs ?? "",
  ]);
  const failed = runs.find(({ exitCode }) => exitCode !== 0);
  return [
    { title: "The first run that failed", items: failed && [{ line: failed.stage, code: failed.output.split("\n") }] },
    { title: `Runs of ${command}`, table: [["stage", "time", "exit", "tests", "differs"], ...rows] },
  ];
}

function fieldSections({ fields }: BuildClockReport): ReportSection[] {
  const moving = fields.map(({ field, movesWith, stages, allowed, example }) => {
    const [before, after] = showPair(example.before, example.after);
    const record = Object.keys(example.key).length > 0 ? ` ${showValue(example.key)}` : "";
    return {
      line: `${field} moves with the ${movesWith.join(" and the ")}${allowed ? ", as allowed" : ""}: ${listSome(stages)}`,
      code: [`  ${example.url}${record}`, `- ${before}`, `+ ${after}`],
      isDiff: true,
    };
  });
  return [{ title: "Fields that move", items: moving }];
}

function mutantSections({ check, results, golden, sweep, offers }: MutantsReport): ReportSection[] {
  const having = (wanted: MutantStatus) => results.filter(({ status }) => status === wanted).map(mutantItem);
  const answers = [
    ...(golden ? [`The golden set: ${scoreLine(golden)}.`] : []),
    ...(sweep ? [`A sweep: ${scoreLine(sweep)}.`] : []),
  ];
  return [
    { title: "Survived: the code ran, and the check still passed", items: having("survived") },
    { title: "Never ran", items: having("notRun") },
    { title: "Invalid, and in no score", items: having("invalid") },
    { title: "Snapshots that would make good golden cases", items: offers.map(offerItem) },
    { title: "Checked by", items: results.length > 0 ? [check, ...answers].map((line) => ({ line })) : [] },
  ];
}

function mutantItem({ id, mutator, file, line, diff, why }: MutantResult): Item {
  const words = [line > 0 ? `${file}:${line}` : file, mutator === "Fault" ? `fault ${id}` : mutator, why];
  const side = (sign: string) => {
    const lines = diff.filter((each) => each.startsWith(sign)).map((each) => clip(each.replaceAll("\t", "  "), 300));
    const more = lines.length - mostLinesASide + 1;
    return more > 1 ? [...lines.slice(0, -more), `${sign} … ${more} more lines`] : lines;
  };
  return { line: words.filter(Boolean).join("  "), code: [...side("-"), ...side("+")], isDiff: true };
}

function offerItem({ snapshot, source, url, cases }: SuggestedCase): Item {
  const labels = cases.map(({ record, field = "any field", at }) => `label ${field} of ${showValue(record)} for ${at}`);
  return {
    line: `${shortId(snapshot)}  ${source}  ${url}  notices ${plural(cases.length, "mutant")}`,
    code: [...new Set(labels)],
  };
}

/** The way out of a finding. */
export function adviceFor(report: ProbeReport): string[] {
  if ("stopped" in report || report.probe === "guards") return [];
  const hasFindings = report.verdict === "findings";
  if (report.probe === "mutants") {
    const mend =
      "Add a case or test for each. Above one that changes nothing, write: // Stryker disable next-line all: REASON";
    const take = "With --out DIR, the offered cases are in DIR/offered/golden.yaml, ready to be labelled.";
    return [...(hasFindings ? [mend] : []), ...(report.offers.length > 0 ? [take] : [])];
  }
  if (!hasFindings) return [];
  if ("runs" in report) return ["Pin the clock and zone in the tests that differ, or hand the code its time."];
  return ["If a field is meant to move, name it with --allow FIELD."];
}
