import { findsNothing, strangePage } from "../../core/drift/likeness.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { BuildError, CorruptBlobError } from "../../core/model/errors.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { lacksMustMatch, type Source } from "../../core/model/source.ts";
import type { Holdings } from "../../core/verdict/selection.ts";
import { isRuledByHand } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { withLocalExecutor } from "../parsing/executor.ts";
import { outcomesOn } from "../snapshots/drift-reading.ts";

/**
 * The ids of the quarantined pages that are listings to the candidate: they hold its own `mustMatch` or, where it has
 * none, it finds records on them. `context` has the candidate's config.
 */
export async function admittedBy(context: Context, candidate: BuildRef, all: readonly Holdings<Snapshot>[]) {
  const admitted = new Set<string>();
  const toParse: Snapshot[] = [];
  for (const { source, stored, onlyIn, setAsideBefore = 0 } of all) {
    if (onlyIn === "baseline" || source.retired !== undefined) continue;
    for (const page of stored.filter(
      (page) => page.capturedAt >= setAsideBefore && mayBeListing(context, source, page),
    )) {
      if (source.mustMatch === undefined) toParse.push(page);
      else if (await matches(context, source, page)) admitted.add(page.id);
    }
  }
  for (const page of await readable(context, candidate, toParse)) admitted.add(page.id);
  return admitted;
}

/** It was quarantined only for not looking like a listing, by another rule than this source's. */
function mayBeListing({ store }: Context, { mustMatch }: Source, { id, quarantined }: Snapshot): boolean {
  if (quarantined === null || (mustMatch !== undefined && quarantined.startsWith(lacksMustMatch(mustMatch))))
    return false;
  return (quarantined === strangePage || quarantined.startsWith(lacksMustMatch())) && !isRuledByHand(store, id);
}

async function matches({ store }: Context, source: Source, page: Snapshot): Promise<boolean> {
  const { Content } = await import("../../capture/content.ts");
  try {
    const body = await store.blobs.get(page.blob);
    return (
      new Content({ ...page, body, encoding: page.encoding ?? source.encoding ?? null }).fault(source.mustMatch) ===
      null
    );
  } catch (error) {
    if (error instanceof CorruptBlobError) return false;
    throw error;
  }
}

async function readable(context: Context, build: BuildRef, pages: Snapshot[]): Promise<Snapshot[]> {
  try {
    const outcomes = await withLocalExecutor(context, (executor) => outcomesOn(context, { build, executor }, pages));
    return pages.filter((_, index) => outcomes[index]?.kind === "records" && !findsNothing(outcomes[index]));
  } catch (error) {
    // The sweep says what is wrong with the build.
    if (error instanceof BuildError || error instanceof CorruptBlobError) return [];
    throw error;
  }
}
