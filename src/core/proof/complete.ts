import type { Check, Report } from "../model/report.ts";
import { formatCount, plural } from "../text/words.ts";

/** Is every planned snapshot accounted for, and was there anything to compare? */
export function proveComplete(snapshots: Report["snapshots"], hasEvidence: boolean, example?: string): Check {
  const { planned, compared, notCompared } = snapshots;
  const missing = planned - compared - notCompared;
  if (missing !== 0) {
    const detail = `${formatCount(missing)} of ${plural(planned, "planned snapshot")} have no stored outcome. Sweep again.`;
    return { ok: false, detail };
  }
  if (!hasEvidence) {
    const why = example ? ` (${example})` : "";
    return {
      ok: false,
      detail: `No record was compared${why}. See what the parser gives.`,
    };
  }
  const detail = `${formatCount(compared)} of ${plural(planned, "page")} compared${notCompared > 0 ? `; ${formatCount(notCompared)} could not be` : ""}.`;
  return { ok: true, detail };
}
