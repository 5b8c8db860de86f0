import type { FoundCapture } from "../../capture/found.ts";
import { sourceOf } from "../../config/config.ts";
import { groupBy } from "../../core/model/collections.ts";
import { blobsOf, contentOf, type Snapshot } from "../../core/model/snapshot.ts";
import { visitsIn } from "../../core/snapshots/retention.ts";
import { listCaptures, type NewCapture, saveCapture, saveQuarantine, snapshotsLike } from "../../store/snapshots.ts";
import type { Store } from "../../store/store.ts";
import type { Context } from "../context.ts";

/** A page that was read, and whose blobs are written. */
export interface ImportedPage {
  snapshot: Snapshot;
  /** Its instant is only a file's modification time, and so does not make it another page. */
  atIsLoose: boolean;
  /** Its id in the export that it came from. */
  exportedId?: string;
}

export interface Saved {
  added: Snapshot[];
  /** Pages that the store held already. */
  known: number;
}

/** A candidate, under the id that it has in this store. */
type Page = Snapshot & Omit<ImportedPage, "snapshot">;

/** Saves the pages that are new, with the captures that saw them, all or nothing. Saving them again adds nothing. */
export function saveImport({ store, config }: Context, candidates: ImportedPage[], exported: FoundCapture[]): Saved {
  return store.db.transaction(() => {
    const added = new Map<string, Snapshot>();
    const pages = candidates.map((candidate): Page => {
      const { snapshot, ...origin } = candidate;
      const known = storedTwin(store, candidate);
      if (!known) added.set(snapshot.id, snapshot);
      return { ...snapshot, id: (known ?? snapshot).id, ...origin };
    });

    const restored = underNewIds(exported, pages);
    const placed = new Set(restored.flatMap(({ snapshots }) => snapshots));
    const others = capturesOf(
      pages.filter(({ id }) => !placed.has(id)),
      config,
    );
    const addedIn = ({ snapshots }: NewCapture) => snapshots.flatMap((id) => added.get(id) ?? []);
    for (const capture of [...notYetStored(store, restored), ...others.filter((each) => addedIn(each).length > 0)]) {
      saveCapture(store, capture, addedIn(capture));
    }

    // As in a capture, today's mustMatch judges a page that comes again, unless a person has judged it.
    for (const page of pages.filter(({ exportedId }) => exportedId === undefined)) {
      const judged = saveQuarantine(store, page);
      if (added.has(page.id)) added.set(page.id, judged);
    }
    store.blobs.unclaim(candidates.flatMap(({ snapshot }) => blobsOf(snapshot)));
    return { added: [...added.values()], known: pages.length - added.size };
  });
}

function storedTwin(store: Store, { snapshot, atIsLoose }: ImportedPage): Snapshot | undefined {
  return snapshotsLike(store, snapshot).findLast((other) =>
    atIsLoose ? contentOf(other) === contentOf(snapshot) : other.id === snapshot.id,
  );
}

/** `--source` and `--at` change the ids of exported pages. */
function underNewIds(captures: FoundCapture[], pages: Page[]): NewCapture[] {
  const newIds = new Map(pages.map(({ exportedId, id }) => [exportedId, id]));
  return captures.map((capture) => ({
    ...capture,
    snapshots: capture.snapshots.flatMap((id) => newIds.get(id) ?? []),
  }));
}

function notYetStored(store: Store, captures: NewCapture[]): NewCapture[] {
  if (captures.length === 0) return [];
  const keyOf = ({ source, at, snapshots }: NewCapture) => JSON.stringify([source, at, snapshots]);
  const stored = new Set(listCaptures(store).map(keyOf));
  return captures.filter((capture) => !stored.has(keyOf(capture)));
}

/** For each source one capture, or one for each day that an archive's entries come from, at its newest page's instant. */
function capturesOf(pages: Page[], config: Context["config"]): NewCapture[] {
  return [...groupBy(pages, ({ source }) => source)].flatMap(([source, own]) => {
    const visits = own.some(({ atIsLoose }) => atIsLoose) ? [own] : visitsIn(own, sourceOf(config, source).timezone);
    return visits.map((visit) => {
      const at = visit.reduce((newest, page) => Math.max(newest, page.capturedAt), Number.NEGATIVE_INFINITY);
      const snapshots = [...new Set(visit.map(({ id }) => id))];
      return { source, at, error: null, reachedMaxPages: false, imported: true, snapshots };
    });
  });
}
