import { StaleError } from "../../core/model/errors.ts";
import { idOf } from "../../core/model/hash.ts";
import type { Report } from "../../core/model/report.ts";
import { factsOf, releasedName } from "../../core/release/release.ts";
import { shortId } from "../../core/text/words.ts";
import { currentRelease } from "../../store/decisions.ts";
import type { Context } from "../context.ts";
import { acceptancesIn, withdrawalsFrom } from "./decisions.ts";

/** Names all that a decision on a sweep rests on: the release in service, and the report. */
export function stateOfSweep({ store }: Context, report: Report): string {
  return `${currentRelease(store)?.number ?? 0}-${shortId(idOf(report))}`;
}

/** Refuses a decision that was made on another state of the sweep. A caller that names none is not held to one. */
export function requireAsSeen(context: Context, report: Report, seen: string | undefined): void {
  if (seen === undefined || seen === stateOfSweep(context, report)) return;
  const release = currentRelease(context.store);
  if (release && release.number !== Number.parseInt(seen, 10)) {
    const what = `put ${releasedName(factsOf(release))} in service, as release ${release.number}`;
    throw alreadyDecided(release.by, what);
  }
  const [last] = [
    ...acceptancesIn(context, report).map(({ at, by, approval }) => ({
      at,
      by,
      what: `accepted changes of this sweep (“${approval?.reason}”)`,
    })),
    ...withdrawalsFrom(context, report).map(({ undoneAt, undoneBy, reason }) => ({
      at: undoneAt ?? 0,
      by: undoneBy,
      what: `withdrew an approval (“${reason}”)`,
    })),
  ].sort((a, b) => b.at - a.at);
  if (last) throw alreadyDecided(last.by, `${last.what}, and its verdict is now ${report.verdict}`);
  throw new StaleError("The sweep was judged again since you opened it. Nothing was changed.");
}

export function alreadyDecided(by: string | null | undefined, what: string): StaleError {
  return new StaleError(`Already decided: ${by ?? "someone"} ${what}. Nothing was changed.`);
}
