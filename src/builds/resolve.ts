import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix, resolve } from "node:path";
import { isIntentsFile } from "../core/intents/intent.ts";
import type { AdapterPlace, BuildOrigin, BuildRef } from "../core/model/build.ts";
import { UserError } from "../core/model/errors.ts";
import { idOf } from "../core/model/hash.ts";
import { isUnder, pathFrom, realPath } from "../system/paths.ts";
import { filesOfCommit } from "./commit-files.ts";
import type { BuildContext } from "./context.ts";
import { copyFolder } from "./folder-copy.ts";
import { listFolder } from "./folder-files.ts";
import { type Worktree, worktreeOf } from "./git.ts";
import { idOfManifest, type Manifest, ownFoldersIn } from "./manifest.ts";
import { stampOfModules } from "./node-modules.ts";
import { resolveNpm } from "./npm.ts";
import { Packages } from "./packages.ts";
import { findCommit, hasWorkingTree, isLocal, openRepository } from "./repository.ts";

/** Pins a git revision, `dir:PATH` or `npm:NAME@VERSION` to content. A folder is copied now, as it is. */
export async function resolveBuild(spec: string, context: BuildContext): Promise<BuildRef> {
  if (spec.startsWith("npm:")) return resolveNpm(spec, context);
  if (spec.startsWith("dir:")) return resolveFolder(spec, context);
  return resolveRevision(spec, context);
}

async function resolveRevision(spec: string, context: BuildContext): Promise<BuildRef> {
  const repository = await openRepository(context);
  const { subfolder } = repository;
  const commit = await findCommit(repository, spec);
  const all = await filesOfCommit(repository, commit);
  const leftOut = ownFoldersIn(repository.git.folder, subfolder, context).filter((folder) =>
    all.some(({ path }) => isUnder(path, folder)),
  );
  const files = all.filter(({ path }) => !leftOut.some((folder) => isUnder(path, folder)));
  const origin: BuildOrigin = { kind: "git", commit, subfolder, ...(leftOut.length > 0 && { leftOut }) };
  return refOf(spec, { subfolder, files }, origin, context);
}

async function resolveFolder(spec: string, context: BuildContext): Promise<BuildRef> {
  // No shell expands a ~ that follows "dir:".
  const folder = realPath(resolve(spec.slice("dir:".length).replace(/^~(?=\/|$)/, homedir)));
  if (!existsSync(folder) || !statSync(folder).isDirectory()) {
    throw new UserError(`There is no folder at ${folder}. The path in "${spec}" starts at the current folder.`);
  }
  const listing = await listFolder(folder, await parserWorktree(folder, context), context);
  const checkout = await copyFolder(listing, context);
  const modules = await stampOfModules(new Packages(checkout), listing.top);
  const origin: BuildOrigin = {
    kind: "dir",
    path: listing.top,
    subfolder: listing.subfolder,
    ...(modules && { modules }),
  };
  return refOf(spec, checkout, origin, context);
}

/** The top of a clone stands for the parser in it, as a revision does. */
async function parserWorktree(folder: string, context: BuildContext): Promise<Worktree | undefined> {
  const worktree = await worktreeOf(folder, context);
  const { repo } = context.parser;
  if (worktree?.subfolder !== "" || realPath(repo) === folder) return worktree;
  const local = isLocal(context) && existsSync(repo) ? await worktreeOf(repo, context) : undefined;
  const subfolder = (isLocal(context) ? local : await openRepository(context))?.subfolder ?? "";
  return existsSync(join(folder, subfolder)) ? { ...worktree, subfolder } : worktree;
}

function refOf(spec: string, manifest: Manifest, origin: BuildOrigin, context: BuildContext): BuildRef {
  const { parser } = context;
  const withoutIntents = idOfManifest({
    ...manifest,
    files: manifest.files.filter(({ path }) => !isIntentsFile(path)),
  });
  const modules = origin.kind === "dir" && origin.modules ? [origin.path, origin.modules] : null;
  return {
    spec,
    id: idOfManifest(manifest),
    codeId: idOf(withoutIntents, modules, parser.install, parser.build),
    origin,
    adapter: ownAdapter(manifest, context),
  };
}

/** Where the adapter lies in a build that has a copy of its own. */
function ownAdapter({ subfolder, files }: Manifest, context: BuildContext): AdapterPlace | undefined {
  const { parser, adapterFiles = [] } = context;
  const fromRoot = (path: string) => pathFrom(realPath(parser.repo), realPath(path));
  const isHeld = (file: string) => files.some(({ path }) => path === posix.join(subfolder, fromRoot(file)));
  if (!isLocal(context) || adapterFiles.length === 0 || !adapterFiles.every(isHeld)) return undefined;
  return { file: parser.adapter && fromRoot(parser.adapter), configFolder: fromRoot(parser.configFolder) };
}

/** The working tree, as a spec. */
export function defaultCandidate(context: BuildContext): string {
  if (!hasWorkingTree(context))
    throw new UserError("parser.repo is a URL, which has no working tree. Name the build to use.");
  const near = pathFrom(process.cwd(), context.parser.repo) || ".";
  return `dir:${near.length <= context.parser.repo.length ? near : context.parser.repo}`;
}
