import { type CompareSettings, compareOutcomes, type Difference, recordsOf } from "../../core/compare/compare.ts";
import { fieldCovers } from "../../core/model/change.ts";
import { entryOf } from "../../core/model/collections.ts";
import type { Json, JsonObject } from "../../core/model/json.ts";
import type { Outcome } from "../../core/model/outcome.ts";
import type { ReportedBuild } from "../../core/model/report.ts";
import { listSome, plural } from "../../core/text/words.ts";
import { CannotTell, type ProbeSummary, verdictOf } from "./report.ts";

type Cause = "clock" | "zone";

/** A field whose value depends on when or where the parser runs. A change to whole records is named in brackets. */
export interface MovingField {
  field: string;
  movesWith: Cause[];
  stages: string[];
  /** The user said that it should. */
  allowed: boolean;
  example: { stage: string; url: string; key: JsonObject; before?: Json; after?: Json };
}

export interface BuildClockReport extends ProbeSummary {
  probe: "clock";
  pages: number;
  stages: string[];
  fields: MovingField[];
}

/** The outcomes of the same pages, in two runs that differ in one thing. */
export interface Contrast {
  stage: string;
  cause: Cause;
  before: readonly Outcome[];
  after: readonly Outcome[];
}

/** A sweep compares nothing on a page with an unanswered request, whatever records the parser gave. */
export function canContrast(outcome: Outcome): boolean {
  return outcome.kind === "records" && !outcome.unanswered?.length;
}

/** Throws unless two runs at the stored times gave records that a stage could move, and gave the same ones. */
export function requireComparable(first: Outcome[], second: Outcome[], settings: CompareSettings): void {
  if (first.filter(canContrast).every((outcome) => recordsOf(outcome).length === 0)) {
    const [request] = first.flatMap(({ unanswered = [] }) => unanswered);
    const cause = request
      ? `The parser asked for ${request.url}, which has no response, so no record could be compared.`
      : "The build gives no record on any page, so no field could move.";
    throw new CannotTell(`${cause} See why with \`sweepgate try\`.`);
  }
  const differences = first.flatMap((outcome, index) => differencesOf(outcome, second[index] as Outcome, settings));
  const unstable = [...new Set(differences.map(fieldOf))].sort();
  if (unstable.length === 0) return;
  throw new CannotTell(
    `Two runs at the same time disagree on ${listSome(unstable)}. Make that steady, or list it in compare.ignore.`,
  );
}

/** The fields that differ in any contrast, by name. `urls` are those of the outcomes' pages. */
export function movingFields(
  contrasts: readonly Contrast[],
  urls: readonly string[],
  settings: CompareSettings,
  allowed: readonly string[],
): MovingField[] {
  const fields = new Map<string, MovingField>();
  for (const { stage, cause, before, after } of contrasts) {
    for (const [index, url] of urls.entries()) {
      for (const difference of differencesOf(before[index] as Outcome, after[index] as Outcome, settings)) {
        const field = fieldOf(difference);
        const moving = entryOf(fields, field, () => ({
          field,
          movesWith: [],
          stages: [],
          allowed: allowed.some((named) => fieldCovers(named, field)),
          example: { stage, url, key: difference.key, before: difference.before, after: difference.after },
        }));
        if (!moving.movesWith.includes(cause)) moving.movesWith.push(cause);
        if (!moving.stages.includes(stage)) moving.stages.push(stage);
      }
    }
  }
  return [...fields.values()].sort((a, b) => (a.field < b.field ? -1 : 1));
}

function fieldOf({ field, kind }: Difference): string {
  return field ?? `(${kind})`;
}

/** A sweep's differences. A request that only one side leaves unanswered stops a sweep too, so it counts as one. */
export function differencesOf(before: Outcome, after: Outcome, settings: CompareSettings): Difference[] {
  const [was, is] = [before, after].map(({ unanswered }) => unanswered?.[0]?.url);
  if ((was === undefined) === (is === undefined)) return compareOutcomes(before, after, settings).differences;
  const spell = (url?: string) => (url === undefined ? "no open request" : `asked for ${url}`);
  return [{ kind: "failed", key: {}, before: spell(was), after: spell(is), records: [] }];
}

export function buildClockReport(
  build: ReportedBuild,
  found: Pick<BuildClockReport, "pages" | "stages" | "fields" | "notes">,
): BuildClockReport {
  const { pages, stages, fields } = found;
  const findings = fields.filter(({ allowed }) => !allowed).length;
  const moved = findings > 0 ? plural(findings, "field") : `No${fields.length > 0 ? " other" : ""} field`;
  const allowed = fields.length > findings ? `${plural(fields.length - findings, "allowed field")} moved. ` : "";
  return {
    format: 1,
    probe: "clock",
    verdict: verdictOf([], findings),
    headline: `${allowed}${moved} moved with the clock or zone, on ${plural(pages, "page")} at ${stages.length} stages.`,
    reasons: [],
    build,
    ...found,
  };
}
