import type { Sort } from "../../intents/approval.ts";
import type { ChangeLine, Standing } from "../../model/change.ts";
import { entryOf, increment } from "../../model/collections.ts";
import { canonical } from "../../model/json.ts";
import type { Group } from "../../model/report.ts";
import { Distinct } from "../distinct.ts";
import { type Shape, typeOf } from "../shape.ts";
import { formatShift, shiftBetween } from "../shift.ts";

const mostExamples = 3;
const mostValuesShown = 5;
/** Distinct old -> new pairs that are counted. Later ones, and long ones, only add to `otherValues`. */
const mostValuesCounted = 500;
const longestValuesCounted = 4000;

/** What all changes of a group have in common. */
export interface Likeness extends Sort {
  standing: Standing;
  intent: string | null;
  /** The candidate gives this another value from run to run. */
  erratic: boolean;
}

const shapeTitles: Record<Shape, (field: string, other?: string) => string> = {
  renamed: (field, other) => `${field} renamed to ${other}`,
  swapped: (field, other) => `${field} and ${other} swapped`,
  fieldAdded: (field) => `field ${field} added`,
  fieldRemoved: (field) => `field ${field} removed`,
  emptied: (field) => `${field} went empty`,
  filled: (field) => `${field} filled in`,
  type: (field) => `${field} changed type`,
  whitespace: (field) => `${field} changed in whitespace only`,
  unicode: (field) => `${field} changed in Unicode form only`,
  letterCase: (field) => `${field} changed in letter case only`,
  value: (field) => `${field} changed`,
};

const kindTitles = {
  added: "records added",
  removed: "records removed",
  failed: "parser failed",
  recovered: "parser recovered",
  reordered: "records reordered",
  request: "request changed",
  layout: "layout of an output changed",
  sourceRemoved: "source removed",
  redesigned: "source redesigned",
  reverted: "a release reverted",
};

/** One group, counted as its changes stream past. Its memory does not grow with them, distinct records aside. */
export class GroupTally {
  readonly id: string;
  readonly likeness: Likeness;
  /** The places in the plan of its snapshots, by source. */
  readonly pages = new Map<string, number[]>();
  readonly #records = new Distinct();
  readonly #sources = new Map<string, number>();
  readonly #values = new Map<string, Group["values"][number]>();
  readonly #examples: { line: ChangeLine; identity: number }[] = [];
  /** Kept while there is at most one, which then names the group. */
  readonly #manners = new Set<string | undefined>();
  /** For each way in which numbers move, the first such change, and how many there are. */
  readonly #moves = new Map<string, { line: ChangeLine; changes: number }>();
  #changes = 0;
  /** Those of them that have an old or a new value to count. */
  #valued = 0;

  constructor(id: string, likeness: Likeness) {
    this.id = id;
    this.likeness = likeness;
  }

  add(line: ChangeLine, identity: number, position: number): void {
    this.#changes++;
    this.#records.add(identity);
    increment(this.#sources, line.source);
    const pages = entryOf(this.pages, line.source, () => []);
    if (pages.at(-1) !== position) pages.push(position);
    this.#keepExample(line, identity);
    if (line.kind === "added" || line.kind === "removed" || line.kind === "reordered" || this.likeness.source) return;
    this.#valued++;
    this.#countValues(line);
    const move = moveOf(line);
    if (move) entryOf(this.#moves, move, () => ({ line, changes: 0 })).changes++;
    if (this.#manners.size <= 1) this.#manners.add(mannerOf(line, this.likeness.shape));
  }

  group(causes: Group["causes"]): Group {
    const { shape, kind } = this.likeness;
    const values = [...this.#values.values()].sort((a, b) => b.changes - a.changes).slice(0, mostValuesShown);
    return {
      id: this.id,
      ...this.likeness,
      title: this.#title(),
      hidesRecords:
        kind === "removed" ||
        kind === "failed" ||
        kind === "sourceRemoved" ||
        shape === "emptied" ||
        shape === "fieldRemoved",
      records: this.#records.count(),
      changes: this.#changes,
      pages: this.likeness.source === undefined ? undefined : [...this.pages.values()].flat().length,
      sources: [...this.#sources]
        .map(([source, changes]) => ({ source, changes }))
        .sort((a, b) => b.changes - a.changes),
      values,
      otherValues: values.reduce((rest, { changes }) => rest - changes, this.#valued),
      examples: this.#withOddest(this.#examples.map(({ line }) => line)),
      causes,
    };
  }

  #title(): string {
    const { kind, shape = "value", fields, erratic, loosened, whatIf } = this.likeness;
    const [field = "", other] = fields;
    const hidden = loosened ? ", which a new compare rule would hide" : whatIf ? " at other dates or times" : "";
    const suffix = erratic ? ", and differs between runs of the candidate" : hidden;
    if (kind !== "changed") return kindTitles[kind] + suffix;
    const [manner] = this.#manners.size === 1 ? this.#manners : [];
    if (manner && shape === "type") return `${field} changed type, ${manner}${suffix}`;
    // One pair of values is no pattern yet.
    if (manner && this.#values.size > 1) return `${field} shifted by ${manner}${suffix}`;
    return shapeTitles[shape](field, other) + suffix;
  }

  #countValues({ before, after }: ChangeLine): void {
    const text = `${canonical(before)}\n${canonical(after)}`;
    if (text.length > longestValuesCounted) return;
    if (!this.#values.has(text) && this.#values.size >= mostValuesCounted) return;
    entryOf(this.#values, text, () => ({ before, after, changes: 0 })).changes++;
  }

  /** One price that falls to zero, among thirty that rise a little, is what a reviewer must see. */
  #withOddest(examples: ChangeLine[]): ChangeLine[] {
    const [oddest] = [...this.#moves]
      .filter(([move]) => !examples.some((example) => moveOf(example) === move))
      .sort(([, a], [, b]) => a.changes - b.changes);
    return oddest ? [...examples.slice(0, mostExamples - 1), oddest[1].line] : examples;
  }

  /** Examples are different records, from different sources where there are several. */
  #keepExample(line: ChangeLine, identity: number): void {
    const examples = this.#examples;
    if (examples.some((example) => example.identity === identity)) return;
    if (examples.length === mostExamples) {
      if (this.#sources.get(line.source) !== 1) return;
      const repeat = examples.findLastIndex((one, place) => one.line.source === examples[place - 1]?.line.source);
      if (repeat < 0) return;
      examples.splice(repeat, 1);
    }
    examples.push({ line, identity });
  }
}

function mannerOf({ before, after }: ChangeLine, shape: Shape | undefined): string | undefined {
  if (shape === "type") return `${typeOf(before ?? null)} to ${typeOf(after ?? null)}`;
  const step = shape === "value" ? shiftBetween(before, after) : undefined;
  return step && formatShift(step);
}

/** Up or down, and by how many powers of ten. */
function moveOf({ before, after }: ChangeLine): string | undefined {
  if (typeof before !== "number" || typeof after !== "number" || before === 0) return undefined;
  return `${after > before} ${Math.trunc(Math.log10(after / before))}`;
}
