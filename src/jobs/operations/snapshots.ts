import { z } from "zod";
import { sourceOf } from "../../config/config.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { formatInstant } from "../../core/model/time.ts";
import { actionInForce } from "../../store/actions.ts";
import { findSnapshot } from "../../store/snapshots.ts";
import { undoPathOf } from "../review/decisions.ts";
import { ruleOnPage } from "../review/quarantine.ts";
import { alreadyDecided } from "../review/seen.ts";
import { chooseSnapshots } from "../snapshots/choose.ts";
import { writeExport } from "../snapshots/export.ts";
import { type Call, names, operation, reason } from "./operation.ts";

export const snapshotFilter = z.object({
  sources: z.array(z.string()).optional(),
  since: z.number().optional(),
  latest: z.boolean().optional(),
});

export function snapshotFacts({ id, source, url, status, capturedAt, bytes, quarantined }: Snapshot) {
  return { id, source, url, status, capturedAt: formatInstant(capturedAt), bytes, quarantined };
}

export const readSnapshots = operation({
  name: "snapshots",
  scope: "read",
  input: snapshotFilter,
  run: (context, filter) => chooseSnapshots(context, filter).snapshots.map(snapshotFacts),
});

/** With its body or, on request, its screenshot, in base 64. */
export const readSnapshot = operation({
  name: "snapshot",
  scope: "read",
  input: z.object({ id: z.string(), part: z.enum(["blob", "screenshot"]) }),
  async run({ config, store }, { id, part }) {
    const snapshot = findSnapshot(store, id);
    const hash = snapshot[part];
    if (!hash) throw new UserError(`${id} has no screenshot. Only a source with \`render\` gets one.`);
    const encoding = snapshot.encoding ?? sourceOf(config, snapshot.source).encoding;
    return { snapshot, encoding, base64: (await store.blobs.get(hash)).toString("base64") };
  },
});

/** Quarantines snapshots, or with a null `reason` releases them. */
export const ruleOnSnapshots = operation({
  name: "quarantine",
  scope: "decide",
  input: z.object({
    id: names,
    reason: reason.nullable(),
    seen: z.string().optional().describe("Refuse unless this is why they are quarantined"),
  }),
  run(context, { id: ids, reason, seen }) {
    const snapshots = ids.map((id) => findSnapshot(context.store, id));
    const moved = snapshots.find(({ quarantined }) => seen !== undefined && seen !== quarantined);
    if (moved) {
      const by = actionInForce(context.store, { snapshot: moved.id })?.by;
      throw alreadyDecided(by, moved.quarantined === null ? "released this page" : "quarantined this page anew");
    }
    const actions = snapshots.map((snapshot) => ruleOnPage(context, snapshot, reason));
    return { pages: snapshots.map(({ id, url }) => ({ id, url })), undo: undoPathOf(actions) };
  },
});

/** Emits a WARC file in pieces, in base 64, and returns how many snapshots it holds. */
export const streamWarc = operation({
  name: "export",
  scope: "read",
  input: z.object({ filter: snapshotFilter, isPacked: z.boolean() }),
  run: (context, { filter, isPacked }, { emit }: Call<string>) =>
    writeExport(context, filter, isPacked, (piece) => emit(Buffer.from(piece).toString("base64"))),
});

export const pruneNow = operation({
  name: "prune",
  scope: "owner",
  input: z.object({ dryRun: z.boolean().optional() }),
  async run(context, { dryRun }) {
    const { pruneStore } = await import("../snapshots/prune.ts");
    return { pruned: await pruneStore(context, { dryRun }), hasKeep: context.config.keep !== undefined };
  },
});

export const verifyNow = operation({
  name: "verify",
  scope: "read",
  input: z.object({}),
  run: async (context, _, { onProgress }) => (await import("../snapshots/verify.ts")).verifyStore(context, onProgress),
});
