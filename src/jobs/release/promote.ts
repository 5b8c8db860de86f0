import { renameSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { packBuild } from "../../builds/archive.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Promotion } from "../../core/verdict/promotion.ts";
import { promotionRefusal } from "../../core/verdict/promotion.ts";
import { currentPromotion, idsOf, listAcceptances, savePromotion } from "../../store/decisions.ts";
import { postAlert } from "../../store/outbox.ts";
import type { Context } from "../context.ts";
import { buildContext } from "../parsing/builds.ts";
import { overrideAlert } from "../service/sweep-alerts.ts";
import type { FinishedSweep } from "../sweep/finished.ts";
import { writeChanges } from "../sweep/report-files.ts";

/** Makes a sweep's candidate the baseline, and releases its change set. `override` is the reason to skip the checks. */
export async function promote(context: Context, sweep: FinishedSweep, override?: string): Promise<Promotion> {
  const { store } = context;
  if (override?.trim() === "") throw new UserError("The override has no reason. Say why this build must go out.");
  const check = () => {
    const refusal = promotionRefusal(sweep.report, sweep.builds.baseline, currentPromotion(store));
    if (refusal && override === undefined) throw new UserError(refusal);
  };
  check();

  const used = new Set(sweep.report.intents.map(({ id }) => id));
  const accepted = listAcceptances(store)
    .flatMap(idsOf)
    .filter((id) => used.has(id));
  const promotion: Promotion = {
    build: sweep.builds.candidate,
    archive: await archiveOf(context, sweep.builds.candidate),
    sweep: sweep.id,
    override: override?.trim() ?? null,
    // They were written after the candidate was pinned, so it does not hold them itself.
    spentIntents: accepted,
    at: Date.now(),
  };

  // Others watch this folder, so the file appears whole, and only for a sweep that is promoted.
  const released = changeSetPath(context, sweep.id);
  const draft = join(store.folder, `.changeset-${sweep.id}-${process.pid}`);
  await mkdir(dirname(released), { recursive: true });
  try {
    await writeChanges(context, sweep.id, "intended", draft);
    store.db.transaction(() => {
      check();
      savePromotion(store, promotion);
      if (promotion.override) postAlert(store, overrideAlert(sweep.report, promotion.override));
      renameSync(draft, released);
    });
  } finally {
    await rm(draft, { force: true });
  }
  return promotion;
}

export function changeSetPath({ store }: Context, sweep: string): string {
  return join(store.folder, "changesets", `${sweep}.jsonl`);
}

/** A folder will be edited, and a branch may be rewritten, so the store keeps the files of the promoted build. */
export async function archiveOf(context: Context, build: BuildRef): Promise<string | null> {
  return build.origin.kind === "npm" ? null : context.store.blobs.put(await packBuild(build, buildContext(context)));
}
