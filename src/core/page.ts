import { idOf } from "./hash.ts";
import type { Page } from "./run.ts";

/** Names all that a parser can learn about a page, so that equal keys give equal outcomes. */
export function pageKey(page: Page): string {
  return idOf(page);
}
