import { spread } from "../../core/model/collections.ts";
import { BuildError } from "../../core/model/errors.ts";
import type { PlannedPage, SweptPage } from "../../core/model/planned-page.ts";
import { formatCount, listSome } from "../../core/text/words.ts";
import type { Store } from "../../store/store.ts";
import { sweptPage } from "../../store/sweep-pages.ts";

const trialPages = 3;

/**
 * A candidate that loops on every page would take two timeouts for each. So when its first page timed out, two more
 * are tried, from the middle and the end. If the baseline reads all three and the candidate none, that is its verdict.
 * `parse` gives a page its outcomes from both builds.
 */
export async function stopIfLooping(
  store: Store,
  sweep: string,
  pending: readonly PlannedPage[],
  parse: (page: PlannedPage) => Promise<unknown>,
): Promise<void> {
  if (pending.length <= 2 * trialPages) return;
  const trial = spread(pending, trialPages);
  for (const [index, page] of trial.entries()) {
    if (index > 0) await parse(page);
    if (!onlyCandidateTimedOut(sweptPage(store, sweep, page.position))) return;
  }
  throw new BuildError(
    `It took longer than parser.timeout on each of the first ${trialPages} pages that it was given, which the baseline ` +
      `reads: ${listSome(trial.map(({ url }) => url))}. The other ${formatCount(pending.length - trialPages)} were not tried. ` +
      "Look for an endless loop with `sweepgate try`, or raise parser.timeout.",
  );
}

function onlyCandidateTimedOut(swept: SweptPage | undefined): boolean {
  const outcome = swept?.candidate.outcome;
  return swept?.baseline.outcome.kind === "records" && outcome?.kind === "failure" && outcome.cause === "timedOut";
}
