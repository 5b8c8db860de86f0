import type { Instant } from "../model/time.ts";

export type DriftKind = "captureFailed" | "quarantined" | "threw" | "recordsFell" | "fieldEmptied";

/** The site changed under an unchanged build. */
export interface Drift {
  source: string;
  kind: DriftKind;
  /** What happened, without the source's name. It may quote a page, so it is untrusted text. */
  sentence: string;
  /** The command or edit that ends it. */
  wayOut: string;
  /** The same for as long as the same fault goes on, whatever its counts and times. */
  fingerprint: string;
  /** Null when the source never had a good capture. */
  lastGood: CaptureSummary | null;
  latest: CaptureSummary;
}

export interface CaptureSummary {
  at: Instant;
  pages: number;
  /** Null when no promoted build read it. */
  records: number | null;
  /** The page to look at: the one at fault, or its like in the last good capture. Null when there is none. */
  page: { snapshot: string; url: string; status: number; bytes: number } | null;
}
