import type { Item } from "./items.ts";

const overWords =
  /^(.*\/)?(sold.?out|out.?of.?stock|expired|ended|closed|unavailable|품절|매진|마감|종료|売り切れ|完売)$/i;
const overFlags = /sold_?out|out_?of_?stock|expired|ended|closed/i;
const liveFlags = /(^|\.|is_?)(available|in_?stock|active)$/i;

/** Whether a record says that its item is sold out or has ended. Shops clear such items away in batches. */
export function isOver({ values }: Item): boolean {
  for (const [field, value] of values) {
    if (typeof value === "boolean" && (value ? overFlags : liveFlags).test(field)) return true;
    if (typeof value === "string" && value.length <= 40 && overWords.test(value)) return true;
  }
  return false;
}
