import { formatInstant, type Instant } from "../model/time.ts";
import { minuteOf } from "../text/words.ts";

export const restoreSubject = "the restore";

/** Why a restored store does not do something. */
export function heldByRestore(backedUpAt: Instant, what: string): string {
  return (
    `The store was restored from a backup of ${minuteOf(formatInstant(backedUpAt))}, and knows nothing that was ` +
    `decided since. So ${what} until its owner has run \`sweepgate resume\`.`
  );
}
