import { StaleError, UserError } from "../../core/model/errors.ts";
import { rollbackTarget, undoneBy } from "../../core/release/history.ts";
import type { Release } from "../../core/release/release.ts";
import { movedRefusal } from "../../core/verdict/promotion.ts";
import { currentRelease, readReleaseHistory } from "../../store/decisions.ts";
import { postAlert } from "../../store/outbox.ts";
import { restoreRefusal } from "../../store/restored.ts";
import type { Context } from "../context.ts";
import { rollbackAlert } from "./alerts.ts";
import { rollbackPatch } from "./fresh-pages.ts";
import { archiveOf, recordRelease } from "./record.ts";

export interface RollbackRequest {
  reason: string;
  /** The release to go back to. Left out, the one before. */
  to?: number;
  /** The number of the release in service, as the caller knows it. With it, asking twice cannot go back twice. */
  replace?: number;
}

/** Puts an earlier build back in service, as a new release. A build that cannot run does not hold it up. */
export async function rollback(context: Context, request: RollbackRequest): Promise<Release> {
  const { store } = context;
  const reason = request.reason.trim();
  if (reason === "") throw new UserError("The reason is empty. Say what is wrong with the release.");
  const held = restoreRefusal(store, "it makes no release");
  if (held) throw new UserError(held);
  const requireCurrent = (number: number | undefined) => {
    const refusal = movedRefusal(currentRelease(store), number);
    if (refusal) throw new StaleError(refusal);
  };
  requireCurrent(request.replace);
  const history = readReleaseHistory(store);
  const last = request.replace ?? history.releases[0]?.number ?? 0;
  const { number: restores, build, release: target } = rollbackTarget(history, request.to);

  const archive = target ? target.archive : await archiveOf(context, build);
  const patch = await rollbackPatch(context, { outgoing: history.releases[0] as Release, incoming: build });
  const undoes = undoneBy(history.releases, restores);
  return store.db.transaction(() => {
    requireCurrent(last);
    const spentIntents = target?.spentIntents;
    const made = recordRelease(context, { build, archive, reason, restores, undoes, spentIntents, patch });
    postAlert(store, rollbackAlert(made));
    return made;
  });
}
