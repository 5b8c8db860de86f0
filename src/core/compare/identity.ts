import { increment } from "../model/collections.ts";
import { canonical, type Json } from "../model/json.ts";
import { fingerprint } from "./distinct.ts";
import { keyText } from "./key.ts";

/**
 * What makes each of a page's records the same one in another capture: its source and key, else its content.
 * Records that share these count each for itself, by their order.
 */
export function identitiesOf(source: string, records: readonly Json[], keyFields: readonly string[]): number[] {
  const seen = new Map<string, number>();
  return records.map((record) => {
    const text = keyText(record, keyFields) ?? canonical(record);
    increment(seen, text);
    return fingerprint(`${source}\n${text}\n${seen.get(text)}`);
  });
}
