import type { Instant } from "../model/time.ts";
import { clip, shortId } from "../text/words.ts";
import type { CaptureFailure } from "./failure.ts";

export type DriftKind =
  | "captureFailed"
  | "quarantined"
  | "threw"
  | "recordsFell"
  | "fieldEmptied"
  | "valuesShifted"
  | "valueVanished"
  | "valuesInvalid"
  | "ruleBroken";

/** The site changed under an unchanged build. */
export interface Drift {
  source: string;
  kind: DriftKind;
  /** For a capture that gave no whole listing, where it was the site's doing. */
  failure?: CaptureFailure;
  /** Left out when it is about no one field. */
  field?: string;
  /** What happened, without the source's name. It may quote a page, so it is untrusted text. */
  sentence: string;
  /** Up to three records that show it. Untrusted text too. */
  examples: DriftExample[];
  /** The command or edit that ends it. */
  wayOut: string;
  /** The same for as long as the same fault goes on, whatever its counts and times. */
  fingerprint: string;
  /** Null when the source never had a good capture. */
  lastGood: CaptureSummary | null;
  latest: CaptureSummary;
}

export interface CaptureSummary {
  id: number;
  at: Instant;
  pages: number;
  /** Null when no promoted build read it. */
  records: number | null;
  /** The page to look at: the one at fault, or its like in the last good capture. Null when there is none. */
  page: { snapshot: string; url: string; status: number; bytes: number } | null;
}

/** What is wrong with one capture. Pages are named by their place in it. */
export interface DriftSign {
  kind: DriftKind;
  failure?: CaptureFailure;
  sentence: string;
  field?: string;
  page?: number;
  examples?: Example[];
  /** Where nearly all of the same items went from one state to another. */
  flip?: Pick<Flip, "from" | "to">;
}

/** A source's items went from one state to another, such as from `"active"` to `"sold_out"`. */
export interface Flip {
  source: string;
  field: string;
  from: string;
  to: string;
}

/** One record's value, as clipped JSON. */
export interface Example {
  /** The record's key and title. */
  item: string;
  /** The words that find it on its page. Earlier releases lack them. */
  marks?: string[];
  /** Left out when the last good capture did not hold the item. */
  before?: string;
  after: string;
  page: number;
}

export interface DriftExample extends Omit<Example, "page"> {
  snapshot: string;
  url: string;
}

/** Whether calling a capture the new normal ends this kind. A failure, or a broken `expect`, is never normal. */
export function canBeAccepted({ kind }: { kind: DriftKind }): boolean {
  return kind !== "threw" && kind !== "ruleBroken" && kind !== "captureFailed";
}

export function remainingSigns(signs: readonly DriftSign[], isAccepted: boolean): DriftSign[] {
  return signs.filter((sign) => !(isAccepted && canBeAccepted(sign)));
}

export function describeExample({ item, before, after }: Omit<Example, "page">): string {
  return `${item}: ${before === undefined || before === after ? "" : `${before} -> `}${after}`;
}

/** The examples, each group followed by the page that it is on. */
export function exampleLines(examples: readonly DriftExample[]): string[] {
  return examples.flatMap((example, index) => {
    const { snapshot, url } = example;
    const page = snapshot === examples[index + 1]?.snapshot ? [] : [`  on ${shortId(snapshot)} ${clip(url, 150)}`];
    return [describeExample(example), ...page];
  });
}
