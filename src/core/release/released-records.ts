import { recordsOf } from "../compare/compare.ts";
import type { Change } from "../model/change.ts";
import { fieldOf, type Json, type JsonObject } from "../model/json.ts";
import type { SweptPage } from "../model/planned-page.ts";
import type { ReleasedPage } from "./patch.ts";

/**
 * A page's records without a release and with it: the baseline's, and those with only the `intended` changes made.
 * A page on which the candidate fails keeps its records, since a failure does not say that they are gone.
 */
export function releasedRecords(
  { baseline, candidate }: Pick<SweptPage, "baseline" | "candidate">,
  intended: readonly Change[],
  isNewSource: boolean,
): Pick<ReleasedPage, "before" | "after"> {
  const old = recordsOf(baseline.outcome);
  // The baseline may be able to read a source that its config does not list, but it never did so in service.
  const before = isNewSource ? [] : old;
  const has = (kind: Change["kind"]) => intended.some((change) => change.kind === kind);
  if (has("sourceRemoved")) return { before, after: [] };
  const wasUnread = baseline.outcome.kind === "unsupported" || baseline.outcome.kind === "failure";
  if (has("recovered") || (isNewSource && wasUnread)) return { before, after: recordsOf(candidate.outcome) };

  const after: (Json | undefined)[] = [...old];
  for (const { kind, baselineIndex = -1, candidateIndex = -1, path = [] } of intended) {
    // A change's own values are for reading, and may name a type that the record does not.
    const fresh = recordsOf(candidate.outcome)[candidateIndex];
    if (kind === "changed") after[baselineIndex] = withValueOf(fresh, after[baselineIndex], path);
    else if (kind === "removed") after[baselineIndex] = undefined;
    else if (kind === "added") after.push(fresh);
  }
  return { before, after: after.filter((record) => record !== undefined) };
}

/** A copy of `old` that has what `fresh` has at a path, which may be nothing. */
function withValueOf(
  fresh: Json | undefined,
  old: Json | undefined,
  path: NonNullable<Change["path"]>,
): Json | undefined {
  const [step, ...rest] = path;
  if (step === undefined) return fresh;
  if (typeof step === "number") {
    const [items, others] = [old as Json[], fresh as Json[]];
    return items.with(step, withValueOf(others[step], items[step], rest) ?? null);
  }
  const fields = new Map(Object.entries(old as JsonObject));
  const inner = withValueOf(fieldOf(fresh, step), fields.get(step), rest);
  if (inner === undefined) fields.delete(step);
  else fields.set(step, inner);
  return Object.fromEntries(fields);
}
