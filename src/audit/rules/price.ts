import { distance } from "fastest-levenshtein";
import { isEmpty, isTagged, type Json } from "../../core/model/json.ts";
import { amountsIn } from "./shown.ts";

/**
 * Whether a record's price is one that its card shows. Any will do, since a parser may want the list price or the sale
 * price. Undefined when the two cannot be compared.
 */
export function priceAgrees(shown: string | undefined, value: Json | undefined, field: string): boolean | undefined {
  if (shown === undefined) return undefined;
  const plain = isTagged(value) ? value.value : value;
  if (isEmpty(plain) || plain === "NaN") return false;
  const claimed = typeof plain === "number" ? [plain] : typeof plain === "string" ? amountsIn(plain) : [];
  if (claimed.length === 0) return undefined;
  const unit = /cents|minor/i.test(field) ? 100 : 1;
  return amountsIn(shown).some((amount) => claimed.some((each) => Math.abs(each / unit - amount) < 0.005));
}

/**
 * Whether a second reader's figures bear out the first's against a record's price. A misread figure differs from both,
 * so it counts for the one that it is nearer to.
 */
export function leansToShown(read: string | undefined, shown: string | undefined, value: Json | undefined): boolean {
  const digitsIn = (text = "") => amountsIn(text).map(String);
  const gapBetween = (one: string, others: string[]) => Math.min(...others.map((other) => distance(one, other)));
  return digitsIn(read).some((one) => {
    const gap = gapBetween(one, digitsIn(shown));
    return gap * 2 < one.length && gap < gapBetween(one, digitsIn(JSON.stringify(value)));
  });
}
