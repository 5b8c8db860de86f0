import type { Report } from "../core/model/report.ts";
import * as say from "../core/text/phrases.ts";
import { escapeXml } from "./markup.ts";

interface TestCase {
  name: string;
  /** A `failure` makes the verdict fail, and an `error` makes it inconclusive. */
  result?: "failure" | "error" | "skipped";
  message?: string;
  details?: string[];
}

/** `junit.xml`: the verdict, and a case for each group of side effects, intent, gap and proof. */
export function renderJunit(report: Report): string {
  const cases = casesOf(report);
  const count = (result: TestCase["result"]) => cases.filter((one) => one.result === result).length;
  const totals = `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="sweepgate" ${totals}>`,
    `  <testsuite name="${escapeXml(say.sweepTitle(report))}" ${totals}>`,
    ...cases.map(caseXml),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

function casesOf(report: Report): TestCase[] {
  const verdict = ({ pass: undefined, fail: "failure", inconclusive: "error" } as const)[report.verdict];
  return [
    { name: "verdict", result: verdict, message: report.headline, details: report.reasons },
    ...report.groups
      .filter(({ standing }) => standing === "sideEffect")
      .map(
        (group): TestCase => ({
          name: `side effect: ${group.title}`,
          result: "failure",
          message: `${say.groupSize(group)} in ${say.groupSources(group)}`,
          details: group.examples.flatMap((change) => [say.changePlace(change), ...say.changeDiff(change)]),
        }),
      ),
    ...report.intents
      .filter(({ spent }) => !spent)
      .map(
        (intent): TestCase => ({
          name: `intent: ${intent.id}`,
          result: intent.met ? undefined : "failure",
          message: say.intentState(intent),
          details: intent.nearMisses,
        }),
      ),
    ...report.gaps.map(
      (gap): TestCase => ({
        name: `gap: ${gap.source} (${gap.kind})`,
        result: gap.matters ? "error" : "skipped",
        message: say.gapState(gap),
      }),
    ),
    ...(say.hasCompared(report) ? say.proofChecks(report) : []).map(
      ({ name, ok, detail }): TestCase => ({
        name: `proof: ${name}`,
        result: ok ? undefined : "error",
        message: detail,
      }),
    ),
  ];
}

function caseXml({ name, result, message = "", details = [] }: TestCase): string {
  const start = `    <testcase classname="sweepgate" name="${escapeXml(name)}"`;
  if (!result) return `${start}/>`;
  return `${start}><${result} message="${escapeXml(message)}">${escapeXml(details.join("\n"))}</${result}></testcase>`;
}
