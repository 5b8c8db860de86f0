import { Distinct } from "../compare/distinct.ts";
import type { ChangeKind, Occurrence } from "../model/change.ts";
import { isAboutRecord } from "../model/change.ts";
import { entryOf, groupBy } from "../model/collections.ts";
import type { Instant } from "../model/time.ts";
import { formatCount } from "../text/words.ts";
import type { Share } from "./approval.ts";

/** One source at one instant. */
export interface CaptureSize {
  source: string;
  at: Instant;
  records: number;
  pages: number;
}

export function captureKey({ source, capturedAt }: Pick<Occurrence, "source" | "capturedAt">): string {
  return `${capturedAt} ${source}`;
}

export function sizeFor(kind: ChangeKind, size: Pick<CaptureSize, "records" | "pages"> | undefined): number {
  return size?.[isAboutRecord(kind) ? "records" : "pages"] ?? 0;
}

/** A capture whose unreviewed changes are not covered. Without `before`, its source had none in the review. */
export interface Excess {
  capture: string;
  source: string;
  share: Share;
  before?: Share;
}

/** Holds one sort of change, in the items that nobody reviewed, to twice a source's reviewed share plus one item. */
export class Bound {
  readonly #kind: ChangeKind;
  readonly #byCapture = new Map<string, Distinct>();
  readonly #bySource = new Map<string, Distinct>();

  constructor(kind: ChangeKind) {
    this.#kind = kind;
  }

  add(occurrence: Occurrence): void {
    entryOf(this.#byCapture, captureKey(occurrence), () => new Distinct()).add(occurrence.identity);
    entryOf(this.#bySource, occurrence.source, () => new Distinct()).add(occurrence.identity);
  }

  countIn(capture: string): number {
    return this.#byCapture.get(capture)?.count() ?? 0;
  }

  /** Each capture counts by itself, so that quiet days hide nothing, and with the others, so that one item is not granted to each. */
  excessIn(
    captures: ReadonlyMap<string, CaptureSize>,
    asOf: Instant,
    reviewedIn: (source: string) => Share | undefined,
  ) {
    const unreviewed = [...captures].filter(([key, { at }]) => at > asOf || this.#byCapture.has(key));
    return [...groupBy(unreviewed, ([, { source }]) => source)].flatMap(([source, own]) => {
      const before = reviewedIn(source);
      const isOver = ([changed, total]: Share) => !before?.[0] || (changed - 1) * before[1] > 2 * before[0] * total;
      const size = own.reduce((sum, [, size]) => sum + sizeFor(this.#kind, size), 0);
      const together: Share = [this.#bySource.get(source)?.count() ?? 0, size];
      return own.flatMap(([capture, size]): Excess[] => {
        const changed = this.countIn(capture);
        const share = changed && [[changed, sizeFor(this.#kind, size)] as Share, together].find(isOver);
        return share ? [{ capture, source, share, before }] : [];
      });
    });
  }
}

export function describeExcess({ source, share, before }: Excess): string {
  const words = (counts: Share) => counts.map(formatCount).join(" of ");
  return before?.[0]
    ? `${words(share)} in ${source} is more than twice the ${words(before)} that it was given for, plus one`
    : `${source} had no such change when it was given`;
}
