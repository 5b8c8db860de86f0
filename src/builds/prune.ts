import fs from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import type { BuildRef } from "../core/model/build.ts";
import type { Instant } from "../core/model/time.ts";
import {
  type CacheNamespace,
  codeOf,
  entriesOfProject,
  namesInFolder,
  namespaceFolder,
  publish,
  releaseClaim,
  usageOf,
} from "./cache.ts";
import { checkoutKey } from "./checkout.ts";
import type { BuildContext } from "./context.ts";

const abandonedMs = 30 * 86_400_000;
/** For each project. Checkouts share their files, and the others are whole copies. */
const mostEntries = { checkouts: 16, prepared: 4, installs: 4 };

export interface PrunedBuilds {
  checkouts: number;
  /** Installed copies of builds, and the installs that they share. */
  installs: number;
}

interface Entry {
  folder: string;
  /** Undefined for what a killed process left behind, or a running one is still making. */
  link?: string;
  /** The start of the id of the build that it belongs to. */
  owner: string;
}

/** Removes what is neither kept nor used since then. What a running process has used stays, whatever the date. */
export async function pruneBuilds(
  keep: BuildRef[],
  unusedSince: Instant,
  context: BuildContext,
  { dryRun = false }: { dryRun?: boolean } = {},
): Promise<PrunedBuilds> {
  const kept = new Set(keep.map(({ id }) => checkoutKey(id)));
  async function pruneNamespace(namespace: CacheNamespace): Promise<number> {
    let count = 0;
    for (const entry of entriesIn(namespace, context)) {
      const { usedAt, claimed } = usageOf(entry.folder);
      if (claimed || (entry.link && (kept.has(entry.owner) || usedAt >= unusedSince))) continue;
      if (dryRun || (await remove(entry, namespace, context))) count++;
    }
    return count;
  }
  return {
    checkouts: await pruneNamespace("checkouts"),
    installs: (await pruneNamespace("prepared")) + (await pruneNamespace("installs")),
  };
}

/** Bounds the cache, however many commits are swept. What goes is made again when it is next needed. */
export async function dropLeastUsed(context: BuildContext): Promise<void> {
  for (const namespace of ["checkouts", "prepared", "installs"] as const) {
    const surplus = entriesOfProject(namespace, context).slice(mostEntries[namespace]);
    if (surplus.length === 0) continue;
    for (const entry of entriesIn(namespace, context).filter(({ folder }) => surplus.includes(folder))) {
      if (!usageOf(entry.folder).claimed) await remove(entry, namespace, context);
    }
  }
}

/** Removes earlier copies of a working tree, and all that has lain unused for a month. Returns the ids still in use. */
export async function dropOldCopies(ids: string[], context: BuildContext): Promise<string[]> {
  const unwanted = new Set(ids.map(checkoutKey));
  const inUse = new Set<string>();
  for (const namespace of ["checkouts", "prepared"] as const) {
    for (const entry of entriesIn(namespace, context).filter(({ owner }) => unwanted.has(owner))) {
      if (usageOf(entry.folder).claimed || !(await remove(entry, namespace, context))) inUse.add(entry.owner);
    }
  }
  await pruneBuilds([], Date.now() - abandonedMs, context);
  return ids.filter((id) => inUse.has(checkoutKey(id)));
}

/** Removes the copies of a build that this process made and has finished with. */
export async function dropOwnCopies({ id }: BuildRef, context: BuildContext): Promise<void> {
  for (const namespace of ["checkouts", "prepared"] as const) {
    for (const entry of entriesIn(namespace, context).filter(({ owner }) => owner === checkoutKey(id))) {
      if (releaseClaim(entry.folder)) await remove(entry, namespace, context);
    }
  }
}

function entriesIn(namespace: CacheNamespace, context: BuildContext): Entry[] {
  const parent = namespaceFolder(namespace, context);
  const names = namesInFolder(parent);
  const keys = new Map(names.filter((name) => !name.includes(".")).map((key) => [targetOf(join(parent, key)), key]));
  return names
    .filter((name) => /^[\w-]+\.\w{6}$/.test(name))
    .map((name) => {
      const key = keys.get(name);
      return { folder: join(parent, name), link: key && join(parent, key), owner: checkoutKey(key ?? name) };
    });
}

function targetOf(link: string): string | undefined {
  try {
    return basename(fs.readlinkSync(link));
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "EINVAL") return undefined;
    throw error;
  }
}

/** False if somebody began to use it just now. */
async function remove({ folder, link }: Entry, namespace: CacheNamespace, context: BuildContext): Promise<boolean> {
  // Its maker may have published it, and ended, since the namespace was listed.
  if (!link && entriesIn(namespace, context).some((entry) => entry.folder === folder && entry.link)) return false;
  if (link && targetOf(link) === basename(folder)) fs.rmSync(link, { force: true, recursive: true });
  if (usageOf(folder).claimed) {
    if (link) publish(folder, link);
    return false;
  }
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  return true;
}
