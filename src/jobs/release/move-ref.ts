import { Ref } from "../../builds/refs.ts";
import { UserError } from "../../core/model/errors.ts";
import { commitOf, type Release } from "../../core/release/release.ts";
import { shellWord, shortId } from "../../core/text/words.ts";
import { findRelease } from "../../store/decisions.ts";
import { lastOnRef, owedDeliveries, saveOnRef } from "../../store/deliveries.ts";
import type { Context } from "../context.ts";
import { buildContext } from "../parsing/builds.ts";

/** The ref is not where we left it. Only a person can say what should become of that. */
export class RefMovedError extends UserError {}

/** Moves the ref to a release's commit, from where we left it and from nowhere else. Doing it again is harmless. */
export async function moveRef(context: Context, name: string, release: Release): Promise<void> {
  const { store } = context;
  const commitAt = (number: number) => (number > 0 ? commitOf(findRelease(store, number).build) : null);
  const commit = commitOf(release.build) as string;
  const ref = await Ref.open(name, buildContext(context));
  const found = await ref.read();
  const last = lastOnRef(store, name);
  // A pinned baseline only says what is in service. No sweep has earned a move to it.
  if (found !== null && found !== commit && release.number === 1 && release.sweep === null) return;

  const owed = owedDeliveries(store, "ref").map((delivery) => delivery.release);
  const left = last ?? (owed[0] ?? release.number) - 1;
  // It may be at a release that is owed: we were killed after the move, or someone did our work.
  const isAsLeft = found === null || [left, ...owed].map(commitAt).includes(found);
  // A ref that we have never moved is taken over where that drops no commit.
  if (isAsLeft || (last === undefined && (await ref.isAncestor(found, commit)))) {
    if (found !== commit) await ref.move(found, commit);
    return saveOnRef(store, name, release.number);
  }

  const push = `git push --force-with-lease=${shellWord(`${name}:${found}`)} origin ${shellWord(`${commit}:${name}`)}`;
  throw new RefMovedError(
    `${name} is at ${shortId(found)}, where no release put it, so it was left alone. Merge whatever you want to keep of it. Then run: ${push}`,
  );
}
