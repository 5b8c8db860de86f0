import { accessSync, constants, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { DateTime } from "luxon";
import { messageOf, UserError } from "../../core/model/errors.ts";
import type { Verdict } from "../../core/model/report.ts";
import { forgetAuditIn } from "../../store/audits.ts";
import type { Context } from "../context.ts";
import { makeOutFolder } from "../sweep/report-files.ts";

/** What a scheduled run of the golden set or the audit found, fit for an alert. Its text is plain, and not escaped. */
export interface CheckSummary {
  verdict: Verdict;
  headline: string;
  /** One for each problem, the worst first. */
  lines: string[];
  /** Equal while the problems are the same. */
  fingerprint: string;
  /** Holds the report. */
  folder: string;
  /** The id of the audit, if it is one. */
  audit?: string;
}

const scheduledReportsKept = 14;

/** Makes `out`, or else a new folder named by `prefix` and the local time, under `reports` beside the config or in the store. */
export async function reportFolder({ config, store }: Context, prefix: string, out?: string): Promise<string> {
  const home = config.commit === undefined && isWritable(config.folder) ? config.folder : store.folder;
  if (out === undefined) return newFolder(join(home, "reports"), prefix, config.timezone);
  await makeOutFolder(out);
  return resolve(out);
}

/** Gives a scheduled run a folder in the store, since a daemon's config may be read-only, and then drops old ones. */
export async function inStoreFolder<T>(
  context: Context,
  prefix: string,
  work: (out: string) => Promise<T>,
): Promise<T> {
  const reports = join(context.store.folder, "reports");
  const folder = newFolder(reports, prefix, "UTC");
  const result = await work(folder).catch(async (error) => {
    await rm(folder, { recursive: true, force: true });
    throw error;
  });
  const names = readdirSync(reports).filter((name) => name.startsWith(prefix));
  // A name that sorts after this one was made under a clock that was ahead, and is older than it says.
  const ahead = names.filter((name) => name > basename(folder));
  const oldestFirst = [...ahead.sort(), ...names.filter((name) => !ahead.includes(name)).sort()];
  for (const name of oldestFirst.slice(0, -scheduledReportsKept)) {
    forgetAuditIn(context.store, join(reports, name));
    await rm(join(reports, name), { recursive: true, force: true });
  }
  return result;
}

function newFolder(reports: string, prefix: string, zone: string): string {
  const name = join(reports, prefix + DateTime.now().setZone(zone).toFormat("yyyy-MM-dd_HH-mm-ss"));
  try {
    // A folder that we make ignores itself, so that no report becomes part of the next build.
    if (mkdirSync(reports, { recursive: true })) writeFileSync(join(reports, ".gitignore"), "*\n");
    for (let number = 1; ; number++) {
      const folder = number === 1 ? name : `${name}-${number}`;
      if (mkdirSync(folder, { recursive: true })) return folder;
    }
  } catch (error) {
    throw new UserError(`No report can be written under ${reports} (${messageOf(error)}). Name a folder with --out.`);
  }
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
