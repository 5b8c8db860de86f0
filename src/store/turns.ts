import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { isShortOfRoom } from "./disk.ts";
import type { Store } from "./store.ts";

const turnMs = 200;
/** SQLite's waiting writers try for the lock every 100 ms. */
const pauseMs = 110;

/** Long work as small steps. The write lock is held from one `yield` to the next, and may be given up at any. */
export type Steps = Generator<void, void>;

/** Runs long work in short transactions, so that other writers wait for one turn at most. */
export async function runSteps(store: Store, steps: Steps, onTurn = () => {}): Promise<void> {
  for (let isDone = false; !isDone; ) {
    // On a full disk the log has room for one step, and must then be emptied.
    const isTight = isShortOfRoom(store.folder);
    if (isTight) store.db.exec("PRAGMA wal_checkpoint(PASSIVE)");
    store.db.transaction(() => {
      onTurn();
      const end = performance.now() + (isTight ? 0 : turnMs);
      do isDone = steps.next().done === true;
      while (!isDone && performance.now() < end);
    });
    if (!isDone) await (isTight ? setImmediate() : sleep(pauseMs));
  }
}
