import { rmSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../../core/collections.ts";
import { isActive } from "../../../core/golden/case.ts";
import { canonical } from "../../../core/json.ts";
import type { Offer } from "../../../core/probe/mutants.ts";
import type { Snapshot } from "../../../core/snapshot.ts";
import { configuredSet } from "../../golden/cases.ts";
import { writeCases } from "../../golden/write-case.ts";
import type { Material } from "../material.ts";

/** A golden file of its own, with the pages, from which to copy cases. They have no labels: only a person knows those. */
export async function writeOffers({ context, snapshots }: Material, offers: Offer[], out: string): Promise<void> {
  const file = join(out, "offered", "golden.yaml");
  const ownContext = { ...context, config: { ...context.config, golden: { file, declared: true } } };
  // An earlier run's offers are replaced, unless someone has labelled one of them there.
  if (!configuredSet(ownContext)?.cases.some(isActive)) rmSync(file, { force: true });
  const cases = offers.flatMap((offer) => {
    const page = snapshots.find(({ snapshot }) => snapshot.id === offer.snapshot)?.snapshot as Snapshot;
    return [...groupBy(offer.cases, ({ record }) => canonical(record)).values()].map((onRecord) => {
      const { record } = onRecord[0] as Offer["cases"][number];
      const wanted = new Set(onRecord.map(({ field = "any field", at }) => `${field} for ${at}`));
      const rest = {
        record: Object.keys(record).length > 0 ? record : undefined,
        note: `Label ${[...wanted].join(", ")}`,
      };
      return { name: [offer.source, ...Object.values(record)].join("-"), page, rest };
    });
  });
  if (cases.length > 0) await writeCases(ownContext, cases, (hash) => context.store.blobs.get(hash));
}
