import type { ReportedBuild } from "../../core/model/report.ts";
import { plural } from "../../core/text/words.ts";
import { type ProbeSummary, verdictOf } from "./report.ts";

export const forbiddable = ["wall-clock", "randomness"] as const;
export type Forbiddable = (typeof forbiddable)[number];

/** A rule about the structure of code. Exactly one of `symbol`, `call` and `forbid` is set. */
export interface Guard {
  files: string[];
  symbol?: string;
  call?: string;
  forbid?: Forbiddable;
  onlyIn?: string[];
  in?: string[];
  before?: string;
  reason?: string;
}

export interface GuardFinding {
  file: string;
  line: number;
  function: string;
  message: string;
  text: string;
}

/** What one guard saw in one file. */
export interface GuardMatch {
  uses: number;
  findings: GuardFinding[];
  /** Those of the guard's `in` that the file defines. */
  functions: string[];
}

export interface Inspection {
  guard: Guard;
  sightings: GuardMatch[];
  /** The guard's patterns that name no JavaScript or TypeScript file. */
  unmatched: string[];
  unparsed: string[];
}

export interface GuardResult {
  rule: string;
  reason?: string;
  files: number;
  uses: number;
  findings: GuardFinding[];
  /** Why this guard proves nothing. */
  doubts: string[];
}

export interface GuardsReport extends ProbeSummary {
  probe: "guards";
  guards: GuardResult[];
}

export const topLevel = "(top level)";

export function guardsReport(build: ReportedBuild, inspections: readonly Inspection[]): GuardsReport {
  const guards = inspections.map(resultOf);
  const reasons = [...new Set(guards.flatMap(({ doubts }) => doubts))];
  const findings = guards.flatMap((guard) => guard.findings).length;
  const holding = guards.filter((guard) => guard.findings.length + guard.doubts.length === 0).length;
  return {
    format: 1,
    probe: "guards",
    verdict: verdictOf(reasons, findings),
    headline: `${holding} of ${plural(guards.length, "guard")} held. ${plural(findings, "finding")}.`,
    reasons,
    notes: [],
    build,
    guards,
  };
}

function resultOf(inspection: Inspection): GuardResult {
  const { guard, sightings } = inspection;
  const uses = sightings.reduce((sum, sighting) => sum + sighting.uses, 0);
  return {
    rule: describe(guard),
    reason: guard.reason,
    files: sightings.length,
    uses,
    findings: sightings.flatMap(({ findings }) => findings),
    doubts: doubtsAbout(inspection, uses),
  };
}

/** After a rename or a move, a guard would watch nothing and hold for ever. */
function doubtsAbout({ guard, sightings, unmatched, unparsed }: Inspection, uses: number): string[] {
  const unread = [
    ...unmatched.map((glob) => `"${glob}" matches no JavaScript or TypeScript file. Correct the guard's \`files\`.`),
    ...unparsed.map((file) => `${file} does not parse. Mend it, or leave it out with "!${file}" in \`files\`.`),
  ];
  if (unread.length > 0) return unread;
  const where = guard.files.join(", ");
  const missing = guard.in?.filter((name) => !sightings.some(({ functions }) => functions.includes(name))) ?? [];
  if (missing.length > 0) {
    return missing.map((name) => `There is no function ${name} in ${where}. If it was renamed, correct the guard.`);
  }
  const watched = guard.symbol ?? guard.before;
  if (uses > 0 || watched === undefined) return [];
  return [`There is no use of ${watched} in ${guard.in?.join(", ") ?? where}. If it was renamed, correct the guard.`];
}

function describe({ files, symbol, call, forbid, onlyIn, in: inside, before }: Guard): string {
  if (symbol) return `${symbol} is used only in ${onlyIn?.join(", ")}`;
  if (forbid) return `no ${forbid} in ${files.join(", ")}${onlyIn ? `, except in ${onlyIn.join(", ")}` : ""}`;
  return `${inside?.join(", ") ?? "every function"} calls ${call}${before ? ` before ${before}` : ""}`;
}
