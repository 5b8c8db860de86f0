import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";
import writeFileAtomic from "write-file-atomic";
import { UserError } from "../core/model/errors.ts";

const sqliteBusy = 5;

export interface DaemonAddress {
  url: string;
  pid: number;
}

/**
 * Makes this process the store's one daemon, until the returned function is called. The lock is SQLite's on an empty
 * file, so the system frees it however the process ends, and it holds between containers.
 */
export function lockStore(folder: string): () => void {
  const lock = takeLock(folder);
  if (!lock) {
    throw new UserError(
      `Another daemon is already running on the store ${folder}${daemonNote(folder)}. ` +
        "Stop it first. For more speed, add a `sweepgate worker`.",
    );
  }
  rmSync(addressPath(folder), { force: true });
  return () => {
    rmSync(addressPath(folder), { force: true });
    lock.close();
  };
}

export function hasDaemon(folder: string): boolean {
  const lock = takeLock(folder);
  lock?.close();
  return lock === undefined;
}

/** " (process 12, at URL)", for a message about the store's daemon. */
export function daemonNote(folder: string): string {
  const address = readAddress(folder);
  return address ? ` (process ${address.pid}, at ${address.url})` : "";
}

function takeLock(folder: string): DatabaseSyncInstance | undefined {
  const lock = new DatabaseSync(join(folder, "daemon.lock"), { timeout: 500 });
  try {
    lock.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    lock.close();
    if ((error as { errcode?: number }).errcode !== sqliteBusy) throw error;
    return undefined;
  }
}

export function saveAddress(folder: string, url: string): void {
  writeFileAtomic.sync(addressPath(folder), `${JSON.stringify({ url, pid: process.pid })}\n`);
}

/** A daemon that was killed leaves its address behind. */
export function readAddress(folder: string): DaemonAddress | undefined {
  return existsSync(addressPath(folder)) ? JSON.parse(readFileSync(addressPath(folder), "utf8")) : undefined;
}

/** The commit whose config a daemon last took up. */
export function readConfigCommit(folder: string): string | undefined {
  return readLine(join(folder, "daemon.commit"));
}

export function saveConfigCommit(folder: string, commit: string): void {
  writeFileAtomic.sync(join(folder, "daemon.commit"), `${commit}\n`);
}

/** Where a daemon that follows a repository finds its config. */
export interface FollowedConfig {
  /** It holds no login. */
  repo: string;
  file: string;
}

export function readFollowedConfig(folder: string): FollowedConfig | undefined {
  return JSON.parse(readLine(join(folder, "daemon.repo")) ?? "null") ?? undefined;
}

export function saveFollowedConfig(folder: string, place: FollowedConfig): void {
  writeFileAtomic.sync(join(folder, "daemon.repo"), `${JSON.stringify(place)}\n`);
}

/** Tells this store's queue from that of any other on the same Redis. It outlives the daemon, as workers do. */
export function queueId(folder: string): string {
  const path = join(folder, "daemon.queue");
  if (!readLine(path)) writeFileAtomic.sync(path, `${randomBytes(6).toString("hex")}\n`);
  return readLine(path) as string;
}

export function tokenPath(folder: string): string {
  return join(folder, "token");
}

export function readToken(folder: string): string | undefined {
  return readLine(tokenPath(folder));
}

/** Only the file's owner can read it. */
export function createToken(folder: string): string {
  const token = randomBytes(32).toString("base64url");
  writeFileAtomic.sync(tokenPath(folder), `${token}\n`, { mode: 0o600 });
  return token;
}

function addressPath(folder: string): string {
  return join(folder, "daemon.json");
}

function readLine(path: string): string | undefined {
  return (existsSync(path) && readFileSync(path, "utf8").trim()) || undefined;
}
