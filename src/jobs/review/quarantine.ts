import type { Snapshot } from "../../core/model/snapshot.ts";
import { saveAction } from "../../store/actions.ts";
import { isRuledByHand, setQuarantine } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";

/** A person quarantines a page or, with null, releases it. Returns the id of that action. */
export function ruleOnPage({ store, by }: Context, { id, source, url, quarantined }: Snapshot, reason: string | null) {
  return store.db.transaction(() => {
    const was = { quarantined, byHand: isRuledByHand(store, id) };
    setQuarantine(store, id, reason, true);
    const kind = reason === null ? "page released" : "page quarantined";
    return saveAction(store, { kind, source, snapshot: id, url, was }, { by, reason });
  });
}
