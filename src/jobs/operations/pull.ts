import { z } from "zod";
import { CorruptBlobError } from "../../core/model/errors.ts";
import { captureKey, withSecretsMasked } from "../../core/model/snapshot.ts";
import { quarantineReasons } from "../../store/pulled.ts";
import { capturesWithIds, findSnapshot } from "../../store/snapshots.ts";
import { chooseCaptures } from "../snapshots/choose.ts";
import { type Call, operation } from "./operation.ts";
import { snapshotFilter } from "./snapshots.ts";

/** How many captures or blobs one call may name. */
export const mostAtOnce = 500;

/** All that a pull with nothing new has to move. */
export const readIndex = operation({
  name: "index",
  scope: "read",
  input: snapshotFilter,
  async run(context, filter) {
    const { decisionsToPull } = await import("../sweep/intents.ts");
    return {
      captures: chooseCaptures(context, filter).map((capture) => [capture.id, captureKey(capture)] as const),
      quarantined: quarantineReasons(context.store),
      decisions: await decisionsToPull(context),
    };
  },
});

/** Those that were pruned meanwhile are left out. */
export const readCaptures = operation({
  name: "captures",
  scope: "read",
  input: z.object({ ids: z.array(z.number().int()).max(mostAtOnce) }),
  run: ({ store }, { ids }) =>
    store.db.transaction(() => {
      const captures = capturesWithIds(store, ids);
      const seen = [...new Set(captures.flatMap(({ snapshots }) => snapshots))];
      return { captures, snapshots: seen.map((id) => withSecretsMasked(findSnapshot(store, id))) };
    }),
});

/** Emits each blob in base 64, or null for one that is damaged. */
export const streamBlobs = operation({
  name: "blobs",
  scope: "read",
  input: z.object({ hashes: z.array(z.hash("sha256")).max(mostAtOnce) }),
  async run({ store }, { hashes }, { emit }: Call<[hash: string, base64: string | null]>) {
    for (const hash of hashes) {
      const bytes = await store.blobs.get(hash).catch((error) => {
        if (!(error instanceof CorruptBlobError)) throw error;
      });
      await emit([hash, bytes?.toString("base64") ?? null]);
    }
  },
});
