import type { BuildRef } from "../../core/model/build.ts";
import type { Outcome } from "../../core/model/outcome.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { currentPromotion } from "../../store/decisions.ts";
import type { Context } from "../context.ts";
import type { Executor } from "../parsing/executor.ts";
import { pagesOf } from "../parsing/pages.ts";
import { parsePages } from "../parsing/parse.ts";

/** The promoted build, ready to run. */
export interface Promoted {
  build: BuildRef;
  executor: Executor;
  signal?: AbortSignal;
}

export function promotedOn({ store }: Context, executor: Executor, signal?: AbortSignal): Promoted | undefined {
  const build = currentPromotion(store)?.build;
  return build && { build, executor, signal };
}

export async function outcomesOn(context: Context, promoted: Promoted, snapshots: Snapshot[]): Promise<Outcome[]> {
  if (snapshots.length === 0) return [];
  const { build, executor, signal } = promoted;
  const { results } = await parsePages(context, executor, build, await pagesOf(context, snapshots), { signal });
  return results.map(({ outcome }) => outcome);
}
