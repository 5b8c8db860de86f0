import fs from "node:fs";
import { rm } from "node:fs/promises";
import { homedir, hostname } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf, UserError } from "../core/model/errors.ts";
import { realPath } from "../system/paths.ts";
import type { BuildContext } from "./context.ts";

/**
 * An entry is made in a folder of its own, `NAMESPACE/KEY.RANDOM`, and published by one link, `NAMESPACE/KEY`. So there is no
 * lock to go stale, half an entry is never seen, and nothing moves after its install, which a virtualenv would mind.
 */
export type CacheNamespace = "checkouts" | "prepared" | "installs" | "repositories";

/** A process that used an entry may go on reading it. A daemon never ends, so its claim has to. */
const claimMs = 24 * 3_600_000;
const host = Buffer.from(hostname()).toString("hex");
/** When this process last claimed each entry, on a clock that never jumps. */
const claimed = new Map<string, number>();
const beingFilled = new Set<string>();
const beingMade = new Map<string, Promise<string>>();

export function cacheFolder({ environment }: Pick<BuildContext, "environment">): string {
  if (environment.SWEEPGATE_CACHE) return realPath(resolve(environment.SWEEPGATE_CACHE));
  const usual = process.platform === "darwin" ? join(homedir(), "Library", "Caches") : join(homedir(), ".cache");
  const caches = environment.XDG_CACHE_HOME || usual;
  return realPath(resolve(caches, "sweepgate"));
}

export function namespaceFolder(namespace: CacheNamespace | "folders", context: BuildContext): string {
  return join(cacheFolder(context), "builds-1", namespace);
}

/** The folder of a finished entry, which is now claimed against pruning. */
export function findEntry(namespace: CacheNamespace, key: string, context: BuildContext): string | undefined {
  const link = join(namespaceFolder(namespace, context), key);
  try {
    const folder = resolve(dirname(link), fs.readlinkSync(link));
    claim(folder);
    // Pruning takes the link away before it looks for claims, so one of the two sees the other.
    return resolve(dirname(link), fs.readlinkSync(link)) === folder ? folder : undefined;
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw asCacheError(error, context);
  }
}

/** Finds an entry or has `fill` make it. A failure leaves nothing behind. */
export async function ensureEntry(
  namespace: CacheNamespace,
  key: string,
  context: BuildContext,
  fill: (folder: string) => Promise<unknown>,
): Promise<string> {
  const name = join(namespaceFolder(namespace, context), key);
  // Its maker's failure is not ours to report: the message names that one's build.
  while (beingMade.has(name)) await beingMade.get(name)?.catch(() => {});
  const found = findEntry(namespace, key, context);
  if (found) return found;
  const making = makeEntry(namespace, key, context, (folder) => fill(folder).then(() => key)).finally(() =>
    beingMade.delete(name),
  );
  beingMade.set(name, making);
  return making;
}

/** `fill` returns the key, for content that is known only once it is written. Of two makers the first wins. */
export async function makeEntry(
  namespace: CacheNamespace,
  likelyKey: string,
  context: BuildContext,
  fill: (folder: string) => Promise<string>,
): Promise<string> {
  const parent = namespaceFolder(namespace, context);
  let folder: string | undefined;
  let winner: string | undefined;
  try {
    fs.mkdirSync(parent, { recursive: true, mode: 0o700 });
    folder = fs.mkdtempSync(join(parent, `${likelyKey}.`));
    fs.mkdirSync(join(folder, "claims"));
    claim(folder);
    fs.writeFileSync(join(folder, "project"), context.store);
    beingFilled.add(folder);
    const key = await fill(folder);
    const link = join(parent, key);
    while (!winner) {
      winner = publish(folder, link) ? folder : findEntry(namespace, key, context);
      // Somebody deleted the folder and left its link.
      if (!winner && !fs.existsSync(join(link, "claims"))) fs.rmSync(link, { force: true, recursive: true });
    }
    return winner;
  } catch (error) {
    throw asCacheError(error, context);
  } finally {
    if (folder) beingFilled.delete(folder);
    if (folder && folder !== winner) await rm(folder, { recursive: true, force: true });
  }
}

/** False if the key is taken. */
export function publish(folder: string, link: string): boolean {
  try {
    fs.symlinkSync(basename(folder), link, "junction");
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}

function claim(folder: string): void {
  claimed.set(folder, performance.now());
  // Without truncating, which would have some file systems flush at each of a sweep's many claims.
  const file = fs.openSync(
    join(folder, "claims", `${host}-${process.pid}`),
    fs.constants.O_WRONLY | fs.constants.O_CREAT,
  );
  try {
    fs.writeSync(file, "claimed");
  } finally {
    fs.closeSync(file);
  }
}

/** Gives up this process's claim. True if no other process has ever used the entry. */
export function releaseClaim(folder: string): boolean {
  const own = `${host}-${process.pid}`;
  const isOnlyOurs = namesInFolder(join(folder, "claims")).join() === own;
  // An entry with no claim at all looks as if it were being made, so one that names no process takes its place.
  if (!isOnlyOurs) return false;
  fs.renameSync(join(folder, "claims", own), join(folder, "claims", "released"));
  claimed.delete(folder);
  return true;
}

/** Claims again the entry that holds a build's files. False if it was pruned meanwhile. */
export function claimBuild(top: string): boolean {
  try {
    claim(dirname(top));
    return true;
  } catch (error) {
    if (codeOf(error) === "ENOENT" && !fs.existsSync(top)) return false;
    throw error;
  }
}

/** For a service with no job in hand: gives up its claims, but on the entry that holds `path` and those being made. */
export function releaseClaims(path = ""): void {
  for (const folder of claimed.keys()) {
    if (path.startsWith(folder) || beingFilled.has(folder)) continue;
    claimed.delete(folder);
    try {
      fs.renameSync(join(folder, "claims", `${host}-${process.pid}`), join(folder, "claims", "released"));
    } catch {
      // The entry is gone.
    }
  }
}

/** The entries that were made for this store, the last used first. */
export function entriesOfProject(namespace: CacheNamespace, context: BuildContext): string[] {
  const parent = namespaceFolder(namespace, context);
  const isOwn = (folder: string) => {
    try {
      return fs.readFileSync(join(folder, "project"), "utf8") === context.store;
    } catch {
      return false;
    }
  };
  return namesInFolder(parent)
    .filter((name) => name.includes("."))
    .map((name) => join(parent, name))
    .filter(isOwn)
    .map((folder) => ({ folder, ...usageOf(folder) }))
    .sort((a, b) => b.usedAt - a.usedAt)
    .map(({ folder }) => folder);
}

/** When an entry was last used, and whether a process may still be using it. */
export function usageOf(folder: string): { usedAt: number; claimed: boolean } {
  const changedAt = (path: string) => fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const names = namesInFolder(join(folder, "claims"));
  // Its maker is about to claim it, or its remover is at work.
  if (names.length === 0) return { usedAt: changedAt(folder), claimed: Date.now() - changedAt(folder) < 60_000 };
  const claims = names.map((name) => ({ name, at: changedAt(join(folder, "claims", name)) }));
  const isOurs = performance.now() - (claimed.get(folder) ?? -claimMs) < claimMs;
  return {
    usedAt: claims.reduce((latest, { at }) => Math.max(latest, at), 0),
    claimed: isOurs || claims.some(({ name, at }) => Math.abs(Date.now() - at) < claimMs && mayBeRunning(name)),
  };
}

function mayBeRunning(claimant: string): boolean {
  const [machine, pid] = claimant.split("-");
  if (pid === undefined) return false;
  try {
    return machine !== host || process.kill(Number(pid), 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** None if there is no such folder. */
export function namesInFolder(folder: string): string[] {
  try {
    return fs.readdirSync(folder).sort();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    throw error;
  }
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function asCacheError(error: unknown, context: BuildContext): unknown {
  if (!/^(ENOSPC|EDQUOT|EACCES|EPERM|EROFS|ENOTDIR|EEXIST|EIO)$/.test(codeOf(error) ?? "")) return error;
  return new UserError(
    `Cannot write to the build cache at ${cacheFolder(context)}: ${messageOf(error)}\n` +
      "Make room there or mend its permissions, or set SWEEPGATE_CACHE to another folder.",
  );
}
