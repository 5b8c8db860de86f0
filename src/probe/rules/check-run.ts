import { stripVTControlCharacters } from "node:util";

/** One run of a user's test command. */
export interface CheckRun {
  /** Null when a signal or the time limit ended it. */
  exitCode: number | null;
  timedOut: boolean;
  /** How many tests it executed. Null when it does not say. */
  tests: number | null;
  /** The last lines that it printed. */
  output: string;
}

export function describeEnding({ exitCode, timedOut }: CheckRun): string {
  if (timedOut) return "timed out";
  return exitCode === null ? "was ended by a signal" : `exited with ${exitCode}`;
}

export const uncounted =
  "The command's tests were not counted. Have it print TAP or JUnit, or name its JUnit file with --junit.";

export const copyHint = "It runs in a copy without .git and the files that git ignores.";

/** Node's runner lists a file that declares no test as one test that passed. */
const bareFile = /^(?:ok \d+ - |✔ )\S+\.[cm]?[jt]s(?: \([\d.]+ms\))?$/gm;

/** How many tests passed or failed, going by what a command printed. Null when it does not say. */
export function executedTests(output: string): number | null {
  const text = stripVTControlCharacters(output).replaceAll("\r\n", "\n");
  return executedInJunit(text) ?? inNodeSummary(text) ?? inTap(text) ?? inOtherSummaries(text);
}

export function executedInJunit(xml: string): number | null {
  const markup = xml.replace(/<!\[CDATA\[[\s\S]*?(\]\]>|$)|<!--[\s\S]*?(-->|$)/g, "");
  if (!/<testsuites?[\s/>]/.test(markup)) return null;
  const cases = markup.split(/<testcase[\s>/]/).slice(1);
  return cases.filter((rest) => !/<skipped[\s/>]/.test(rest)).length;
}

function inNodeSummary(text: string): number | null {
  const executed = sumOf(text, /^[#ℹ] (?:pass|fail) +(\d+)$/gm);
  return executed === null ? null : Math.max(0, executed - (text.match(bareFile)?.length ?? 0));
}

function inTap(text: string): number | null {
  if (!/^(TAP version \d+|1\.\.\d+( #.*)?|(not )?ok \d+\b.*)$/m.test(text)) return null;
  const points = [...text.matchAll(/^( *)(?:not )?ok\b(.*)$/gm)].map(([, indent = "", rest = ""]) => ({
    depth: indent.length,
    rest,
  }));
  // A point that follows deeper ones, or that opens a brace, only sums up its subtests.
  const isTest = ({ depth, rest }: (typeof points)[number], index: number) =>
    (points[index - 1]?.depth ?? 0) <= depth && !rest.endsWith("{");
  const opensBraces = points.some(({ rest }) => rest.endsWith("{"));
  const tests = points.filter((point, index) => (opensBraces ? !point.rest.endsWith("{") : isTest(point, index)));
  return tests.filter(({ rest }) => !/(?<!\\)# *(skip|todo)/i.test(rest)).length;
}

/** Vitest, Jest and Mocha. */
function inOtherSummaries(text: string): number | null {
  const totals = text.match(/^ *Tests:? +(\d+ \w+|no tests).*$/gm);
  if (totals) return sumOf(totals.join("\n"), /(\d+) (?:passed|failed)/g) ?? 0;
  if (/^No test(s| files) found/m.test(text)) return 0;
  return sumOf(text, /^ *(\d+) (?:passing|failing)\b/gm);
}

function sumOf(text: string, pattern: RegExp): number | null {
  const counts = [...text.matchAll(pattern)].map(([, count]) => Number(count));
  return counts.length === 0 ? null : counts.reduce((sum, count) => sum + count);
}
