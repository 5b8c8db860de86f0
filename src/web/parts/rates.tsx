import { visible } from "../../core/text/words.ts";
import { Meter } from "./chart.tsx";
import { Some } from "./states.tsx";
import { share } from "./text.tsx";

/** For each field, the share of records that have it, from 0 to 1. */
export function FillRates({ rates }: { rates: { field: string; now: number; before?: number | null }[] }) {
  return (
    <Some of={rates} first={15} class="card rates">
      {({ field, now, before = null }) => (
        <li key={field}>
          <span>
            {visible(field)} {before !== null && before - now >= 0.1 && <span class="tag">was {share(before)}</span>}
          </span>
          <Meter value={now} />
          <span>{share(now)}</span>
        </li>
      )}
    </Some>
  );
}
