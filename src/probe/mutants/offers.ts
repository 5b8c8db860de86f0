import { rmSync } from "node:fs";
import { join } from "node:path";
import { isActive } from "../../core/golden/case.ts";
import { groupBy } from "../../core/model/collections.ts";
import { canonical } from "../../core/model/json.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { configuredSet } from "../../jobs/golden/cases.ts";
import { writeCases } from "../../jobs/golden/write-case.ts";
import type { ProbePages } from "../job/pages.ts";
import type { SuggestedCase } from "../rules/mutants.ts";

/** A golden file of its own, with the pages, from which to copy cases. They have no labels: only a person knows those. */
export async function writeOffers(
  { context, snapshots }: ProbePages,
  offers: SuggestedCase[],
  out: string,
): Promise<void> {
  const file = join(out, "offered", "golden.yaml");
  const ownContext = { ...context, config: { ...context.config, golden: { file, declared: true } } };
  // An earlier run's offers are replaced, unless someone has labelled one of them there.
  if (!configuredSet(ownContext)?.cases.some(isActive)) rmSync(file, { force: true });
  const cases = offers.flatMap((offer) => {
    const page = snapshots.find(({ snapshot }) => snapshot.id === offer.snapshot)?.snapshot as Snapshot;
    return [...groupBy(offer.cases, ({ record }) => canonical(record)).values()].map((onRecord) => {
      const { record } = onRecord[0] as SuggestedCase["cases"][number];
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
