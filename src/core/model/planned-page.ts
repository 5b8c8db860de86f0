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
}

export type SweptPage = PlannedPage & Record<Side, PageResult>;
