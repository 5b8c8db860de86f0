import type { Page } from "./page.ts";
import type { PageResult } from "./run.ts";
import type { Side } from "./side.ts";
import type { Instant } from "./time.ts";

/** A snapshot as a sweep's plan holds it. */
export interface PlannedPage {
  position: number;
  snapshot: string;
  /** As stored and shown. `page.url` is what the parser gets. */
  url: string;
  capturedAt: Instant;
  /** Whether its source's newest capture saw it. */
  newest: boolean;
  page: Page;
  /** What the baseline gets, where its own config gives the source other `params`, another zone or encoding. */
  baselinePage?: Page;
  /** The candidate's config no longer has its source, so only the baseline parses it. */
  onlyBaseline?: true;
  /** The store holds it in quarantine. */
  wasQuarantined?: true;
  /** For a fixture that only one of the builds has. */
  fixture?: "added" | "dropped";
}

export function pageFor(side: Side, { page, baselinePage }: PlannedPage): Page {
  return side === "baseline" ? (baselinePage ?? page) : page;
}

export type SweptPage = PlannedPage & Record<Side, PageResult>;
