import type { Source } from "../core/model/source.ts";
import type { Content } from "./content.ts";

/** A page that was asked for by its number, and so may lie past the listing's last. */
export interface NumberedPage {
  status: number;
  content: Content;
  /** It would be quarantined. */
  isFaulty: boolean;
  wasRedirected: boolean;
  /** The listing had a page of this number when it was last whole. */
  wasListing: boolean;
  /** It is like a page that a person has called the end. */
  isAccepted: boolean;
}

/**
 * - `no`: a page of the listing, good or bad.
 * - `sure`: it lies past the end.
 * - `likely`: it looks so, but a site that blocks us could send the same.
 * - `strange`: it is neither a listing nor like one that has run out.
 */
export type ListingEnd = "no" | "sure" | "likely" | "strange";

export function endingOf(
  { status, content, isFaulty, wasRedirected, wasListing, isAccepted }: NumberedPage,
  { mustMatch, next }: Source,
  before: Content,
): ListingEnd {
  if (status === 404 || status === 410) return wasListing ? "likely" : "sure";
  // Some APIs call a page number that is too high a bad request.
  if (status === 400) return wasListing ? "no" : "likely";
  if (isFaulty && isAccepted && !wasListing) return "likely";
  if (status >= 300) return "no";
  if (content.isBlank()) return "likely";
  if (content.hasNoItems(mustMatch)) return !wasListing && content.isLike(before) ? "sure" : "likely";
  // With `next`, the page before has said that there is more.
  if (!isFaulty || next !== undefined) return "no";

  // A "no results" page and a block page both lack `mustMatch`. Where items were, only the same page will do.
  const looksRunOut = wasListing
    ? content.isLike(before) && !wasRedirected
    : content.isLike(before) || content.sharesMenuWith(before);
  return looksRunOut ? "likely" : "strange";
}
