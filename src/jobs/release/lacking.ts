import { lacksCommit } from "../../builds/history.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { inForce, isSameBuild } from "../../core/release/history.ts";
import { commitOf, factsOf, type Release, releasedName } from "../../core/release/release.ts";
import { lacksEdits } from "../../core/release/withdrawal.ts";
import { shellWord, shortId } from "../../core/text/words.ts";
import { listReleases } from "../../store/decisions.ts";
import { findSweep, readPlan } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { buildContext, buildFiles } from "../parsing/builds.ts";

/** Whether a build is without a release's change, as a branch is until that is merged into it. */
export async function lacksRelease(context: Context, build: BuildRef, release: Release): Promise<boolean> {
  if (isSameBuild(build, release.build)) return false;
  const [own, released] = [commitOf(build), commitOf(release.build)];
  if (own && released) return lacksCommit(own, released, buildContext(context));
  const edits = release.sweep === null ? undefined : readPlan(context.store, release.sweep)?.edits;
  return edits !== undefined && lacksEdits(await buildFiles(context, build), edits);
}

/**
 * Against the build in service, a branch that lacks a hotfix looks like a change that takes the hotfix back. Says so, if
 * that is the case. What the sweep of this `name` released itself is its branch's own history, rewritten or not.
 */
export async function lackedRelease(context: Context, candidate: BuildRef, name?: string): Promise<string | undefined> {
  const { store } = context;
  const [release] = inForce(listReleases(store));
  const commit = release && commitOf(release.build);
  if (!release?.sweep || !commit || !commitOf(candidate)) return undefined;
  if (name !== undefined && findSweep(store, release.sweep).request.name === name) return undefined;
  if (!(await lacksRelease(context, candidate, release))) return undefined;
  const branch = candidate.spec.replace(/^(origin|refs\/heads)\//, "");
  return (
    `\`${candidate.spec}\` lacks release ${release.number}, ${releasedName(factsOf(release))}, so releasing it would take that back.\n` +
    `On ${shellWord(branch)}, run \`git merge ${shortId(commit)}\`, and push. To give that release up, run \`sweepgate rollback --reason "REASON"\`.`
  );
}
