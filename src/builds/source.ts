import { existsSync } from "node:fs";
import { join } from "node:path";
import type { BuildRef } from "../core/model/build.ts";
import { UserError } from "../core/model/errors.ts";
import { shortId } from "../core/text/words.ts";
import { isUnder } from "../system/paths.ts";
import { type Checkout, findCheckout, writeCheckout } from "./checkout.ts";
import { contentsOfCommit, filesOfCommit } from "./commit-files.ts";
import type { BuildContext } from "./context.ts";
import { copyFolder } from "./folder-copy.ts";
import { listFolder } from "./folder-files.ts";
import { worktreeOf } from "./git.ts";
import { idOfManifest } from "./manifest.ts";
import { findCommit, openRepository } from "./repository.ts";

/** The checkout of a pinned build, from the cache or else from where it came. An `npm:` build has no files. */
export async function checkoutOf(ref: BuildRef, context: BuildContext): Promise<Checkout> {
  const { origin, id, spec } = ref;
  if (origin.kind === "npm") {
    const none = idOfManifest({ subfolder: "", files: [] });
    return findCheckout(none, context) ?? writeCheckout(none, "", contentsOfCommit([]), context);
  }
  const cached = findCheckout(id, context);
  if (cached) return cached;

  if (origin.kind === "git") {
    const repository = await openRepository(context);
    const all = await filesOfCommit(repository, await findCommit(repository, origin.commit));
    const files = all.filter(({ path }) => !origin.leftOut?.some((folder) => isUnder(path, folder)));
    if (idOfManifest({ subfolder: origin.subfolder, files }) === id) {
      return writeCheckout(id, origin.subfolder, contentsOfCommit(files), context);
    }
    throw new UserError(
      `Commit ${shortId(origin.commit)} no longer gives the files that "${spec}" was pinned to. ` +
        "Initialise the submodules that were there then, or sweep it again.",
    );
  }

  const root = join(origin.path, origin.subfolder);
  if (existsSync(root)) {
    const checkout = await copyFolder(await listFolder(root, await worktreeOf(root, context), context), context);
    if (idOfManifest(checkout) === id) return checkout;
  }
  throw new UserError(
    `The copy of ${spec} (${shortId(id)}) is no longer in the cache, and ${root} has changed since. Sweep it again.`,
  );
}
