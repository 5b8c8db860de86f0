import type { CompareRules } from "../model/change.ts";
import type { Json } from "../model/json.ts";
import type { Instant } from "../model/time.ts";
import { rowKeyOf } from "./patch.ts";
import { jsonLine } from "./plain.ts";

export interface ListedPage {
  source: string;
  url: string;
  snapshot: string;
  seenAt: Instant;
  key: string[];
  records: Json[];
}

/** What a build lists now, but for its pages. */
export interface Listing {
  key: string[];
  rules: CompareRules;
  timezone: string;
  /** Those that were asked for. One that the build does not scrape has no records. */
  sources: string[];
  /** Those that were not. */
  otherSources: string[];
  /** Those whose records are from before a drift. */
  drifted: string[];
  /** Those that were last captured so long ago that the scraper has probably seen newer pages. */
  outdated: string[];
  /** The sources that are left out, since some of their records would be missing. */
  unread: { source: string; why: string }[];
}

/** The lines of `sweepgate records`. */
export function recordLines({ source, url, snapshot, seenAt, key, records }: ListedPage): string {
  const place = { seenAt: new Date(seenAt).toISOString(), url, snapshot };
  return records.map((record) => jsonLine({ source, key: rowKeyOf(record, key), record, ...place })).join("");
}
