import { existsSync, readdirSync, rmSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { changesAsJsonLines } from "./changes.ts";
import { findRelease } from "./decisions.ts";
import { finishDelivery, owedDeliveries } from "./deliveries.ts";
import type { Store } from "./store.ts";

export function changeSetPath({ folder }: Store, sweep: string): string {
  return join(folder, "changesets", `${sweep}.jsonl`);
}

/**
 * No transaction can hold a file. So a change set is written once its release stands, by that process or, if that is
 * killed, by the next to open the store. Others watch the folder, so the file appears whole.
 */
export async function writeOwedChangeSets(store: Store): Promise<void> {
  for (const { release } of owedDeliveries(store, "changeSet")) {
    const sweep = findRelease(store, release).sweep ?? "";
    const [path, prefix] = [changeSetPath(store, sweep), `.changeset-${sweep}-`];
    const draft = join(store.folder, prefix + crypto.randomUUID());
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(draft, changesAsJsonLines(store, sweep, { standing: "intended" }), { flush: true });
      // Another process that has finished first has deleted this draft.
      await rename(draft, path).catch((error) => existsSync(path) || Promise.reject(error));
    } finally {
      rmSync(draft, { force: true });
    }
    for (const name of readdirSync(store.folder).filter((each) => each.startsWith(prefix))) {
      rmSync(join(store.folder, name), { force: true });
    }
    finishDelivery(store, "changeSet", release);
  }
}
