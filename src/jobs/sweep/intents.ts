import { join } from "node:path";
import { readIntentIds, readIntents } from "../../config/intents.ts";
import { type Intents, isIntentsFile } from "../../core/intents/intent.ts";
import type { Build, BuildRef } from "../../core/model/build.ts";
import type { Side } from "../../core/model/side.ts";
import type { Sweep } from "../../core/model/sweep.ts";
import { listAcceptances, listPromotions } from "../../store/decisions.ts";
import type { Context } from "../context.ts";
import { buildFiles } from "../parsing/builds.ts";

export function intentsFilesOf(build: Build): string[] {
  return Object.keys(build.files)
    .filter((file) => isIntentsFile(file) && !file.startsWith("../"))
    .sort();
}

/** The candidate's intents and those accepted for this pair, with the ids that the baseline has spent. */
export async function intentsOf(
  context: Context,
  sweep: Sweep,
  builds: Record<Side, BuildRef>,
  pair: string,
): Promise<Intents & { spent: string[] }> {
  const baseline = await buildFiles(context, builds.baseline);
  const candidate = await buildFiles(context, builds.candidate);
  const files = sweep.request.intents
    ? [{ path: sweep.request.intents }]
    : intentsFilesOf(candidate).map((name) => ({ path: join(candidate.root, name), name }));
  const { intents, unexercised } = readIntents(files, context.config.timezone);

  const accepted = listAcceptances(context.store, sweep.id, pair).flatMap(({ intents }) => intents);
  const promoted = listPromotions(context.store).find(({ build }) => build.id === builds.baseline.id);
  return {
    intents: [...intents, ...accepted.filter(({ id }) => !intents.some((intent) => intent.id === id))],
    unexercised,
    spent: [
      ...readIntentIds(intentsFilesOf(baseline).map((name) => join(baseline.root, name))),
      ...(promoted?.spentIntents ?? []),
    ],
  };
}
