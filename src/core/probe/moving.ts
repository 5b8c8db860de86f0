import { fieldCovers } from "../change.ts";
import { entryOf } from "../collections.ts";
import { type CompareSettings, compareOutcomes, type Difference } from "../compare/compare.ts";
import type { Json, JsonObject } from "../json.ts";
import type { Outcome } from "../outcome.ts";
import type { ReportedBuild } from "../report.ts";
import { plural } from "../words.ts";
import { type ProbeSummary, verdictOf } from "./report.ts";

export type Cause = "clock" | "zone";

/** A field whose value depends on when or where the parser runs. A change to whole records is named in brackets. */
export interface MovingField {
  field: string;
  movesWith: Cause[];
  stages: string[];
  /** The user said that it should. */
  allowed: boolean;
  example: { stage: string; url: string; key: JsonObject; before?: Json; after?: Json };
}

export interface ClockRead {
  file: string;
  line: number;
  reads: Cause[];
  text: string;
}

export interface BuildClockReport extends ProbeSummary {
  probe: "clock";
  pages: number;
  stages: string[];
  fields: MovingField[];
  lines: ClockRead[];
}

/** The outcomes of the same pages, in two runs that differ in one thing. */
export interface Contrast {
  stage: string;
  cause: Cause;
  before: readonly Outcome[];
  after: readonly Outcome[];
}

export class MovingFields {
  readonly #fields = new Map<string, MovingField>();
  readonly #urls: readonly string[];
  readonly #settings: CompareSettings;
  readonly #allowed: readonly string[];

  constructor(urls: readonly string[], settings: CompareSettings, allowed: readonly string[]) {
    this.#urls = urls;
    this.#settings = settings;
    this.#allowed = allowed;
  }

  add({ stage, cause, before, after }: Contrast): void {
    for (const [index, url] of this.#urls.entries()) {
      for (const difference of differencesOf(before[index] as Outcome, after[index] as Outcome, this.#settings)) {
        const { kind, key, field = `(${kind})` } = difference;
        const moving = entryOf(this.#fields, field, () => ({
          field,
          movesWith: [],
          stages: [],
          allowed: this.#allowed.some((named) => fieldCovers(named, field)),
          example: { stage, url, key, before: difference.before, after: difference.after },
        }));
        if (!moving.movesWith.includes(cause)) moving.movesWith.push(cause);
        if (!moving.stages.includes(stage)) moving.stages.push(stage);
      }
    }
  }

  list(): MovingField[] {
    return [...this.#fields.values()].sort((a, b) => (a.field < b.field ? -1 : 1));
  }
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
  found: Pick<BuildClockReport, "pages" | "stages" | "fields" | "lines" | "notes">,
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
