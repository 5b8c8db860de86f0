import { factsOf, releasedName } from "../../core/release/release.ts";
import { heldByRestore, restoreSubject } from "../../core/release/restore.ts";
import { listSome } from "../../core/text/words.ts";
import { currentRelease } from "../../store/decisions.ts";
import { markAsResumed, restoredFrom } from "../../store/restored.ts";
import type { Store } from "../../store/store.ts";
import { listTokens } from "../../store/tokens.ts";
import type { Context } from "../context.ts";
import { alertOnProblem, alertOnRecovery } from "../service/incidents.ts";
import type { Service } from "../service/service.ts";
import { readSettings } from "../service/settings.ts";

/** A restored store may have forgotten a rollback or a revoked token. Only a person can know. */
export function alertIfRestored(service: Service): void {
  const backedUpAt = restoredFrom(service.store);
  if (backedUpAt === undefined) return;
  alertOnProblem(service, restoreSubject, String(backedUpAt), {
    title: "Restored from a backup: releases and tokens are held",
    summary: heldByRestore(backedUpAt, "it makes no release, and takes no named token,"),
    details: [{ heading: "First:", lines: whatToCheck(service.store) }],
    commands: [["Then go on", "sweepgate resume"]],
    path: "/",
  });
}

/** Returns what the store has taken on trust. Null if it was not held. */
export function resume(context: Context): string[] | null {
  const { store, environment, by } = context;
  const settings = readSettings(environment);
  return store.db.transaction(() => {
    if (restoredFrom(store) === undefined) return null;
    markAsResumed(store);
    alertOnRecovery(
      { store, settings },
      restoreSubject,
      `Resumed${by ? ` by ${by}` : ""}. Releases and tokens work again.`,
    );
    return whatToCheck(store);
  });
}

function whatToCheck(store: Store): string[] {
  const last = currentRelease(store);
  const tokens = listTokens(store).flatMap(({ name, revokedAt }) => (revokedAt === null ? name : []));
  return [
    last
      ? `Its last release is ${last.number}, ${releasedName(factsOf(last))}. If your consumer has applied a later one, set its number back to ${last.number}.`
      : "It knows of no release. If your consumer has applied one, set its number back to 0.",
    "Revert any commit that was rolled back since the backup, or the next sweep may release it again.",
    ...(tokens.length > 0 ? [`Revoke again any of these tokens that you had revoked: ${listSome(tokens, 20)}.`] : []),
  ];
}
