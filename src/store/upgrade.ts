import {
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { UserError } from "../core/model/errors.ts";
import type { Instant } from "../core/model/time.ts";
import { daemonNote, hasDaemon } from "./daemon-files.ts";
import { Database } from "./database.ts";
import { databaseName } from "./disk.ts";

const copyPrefix = `${databaseName}.format-`;

/**
 * Call it under the write lock, before a migration. It refuses while an older daemon runs, which would break. Otherwise
 * it keeps the store as it is, for the older Sweepgate, and returns that folder.
 */
export function prepareUpgrade(folder: string, format: number): string {
  if (hasDaemon(folder)) {
    throw new UserError(
      `An older Sweepgate's daemon runs on the store ${folder}${daemonNote(folder)}, and would break if this one upgraded it. ` +
        "Nothing was changed. Stop that daemon first, or use its version of Sweepgate.",
    );
  }
  const copy = join(folder, copyPrefix + format);
  const draft = `${copy}.part`;
  for (const old of [copy, draft]) rmSync(old, { recursive: true, force: true });
  try {
    mkdirSync(draft, { mode: 0o700 });
    linkFiles(folder, draft);
    copyDatabaseFile(join(folder, databaseName), join(draft, databaseName));
    renameSync(draft, copy);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return copy;
}

/** Deletes the copies that upgrades left before then. */
export function deleteUpgradeCopies(folder: string, madeBefore: Instant): void {
  for (const name of readdirSync(folder).filter((each) => each.startsWith(copyPrefix))) {
    if (statSync(join(folder, name)).mtimeMs < madeBefore) rmSync(join(folder, name), { recursive: true });
  }
}

/** These files are replaced and never edited, so a hard link keeps each as it is, and takes no room. */
function linkFiles(from: string, to: string): void {
  const patterns = [".gitignore", "token", "daemon.{commit,queue}", "{blobs,changesets,reports}/**"];
  for (const name of globSync(patterns, { cwd: from, dot: true })) {
    mkdirSync(dirname(join(to, name)), { recursive: true });
    try {
      linkSync(join(from, name), join(to, name));
    } catch {
      if (existsSync(join(from, name))) copyFileSync(join(from, name), join(to, name));
    }
  }
}

/** The database as it is now, through a connection of its own. It takes no lock that a writer would wait for. */
export function copyDatabaseFile(from: string, to: string): void {
  const db = new Database(from);
  try {
    writeFileSync(to, "", { mode: 0o600 });
    db.run("VACUUM INTO ?", to);
  } finally {
    db.close();
  }
}
