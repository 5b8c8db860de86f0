import { fieldsIn } from "../compare/substance.ts";
import { showValue } from "../model/change.ts";
import type { Json } from "../model/json.ts";

/** The states, such as `status "sold_out"`, that earlier records had and no new one has. A repair that never reads them would pass. */
export function unseenStates(earlier: readonly Json[], now: readonly Json[]): string[] {
  const seen = statesIn(now);
  return [...statesIn(earlier)].filter((state) => !seen.has(state));
}

function statesIn(records: readonly Json[]): Set<string> {
  const states = records
    .flatMap((record) => fieldsIn(record))
    .filter(([field, value]) => typeof value === "boolean" || (value !== null && /(status|state)$/i.test(field)));
  return new Set(states.map(([field, value]) => `${field} ${showValue(value, 40)}`));
}
