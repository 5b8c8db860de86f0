import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { DateTime } from "luxon";
import writeFileAtomic from "write-file-atomic";
import { codeOf, namesInFolder } from "../../builds/cache.ts";
import { approvalsYaml, withoutApproval } from "../../config/approvals.ts";
import { readSpent } from "../../config/intents.ts";
import { displayName, openYaml } from "../../config/yaml-file.ts";
import type { Approval } from "../../core/intents/approval.ts";
import { setAsideBy } from "../../core/intents/approval.ts";
import { isIntentsFile } from "../../core/intents/intent.ts";
import { UserError } from "../../core/model/errors.ts";
import { isLasting } from "../../core/proof/waivers.ts";
import type { Context } from "../context.ts";
import type { FinishedSweep } from "../sweep/finished.ts";

const folderName = "intents";

/** Where a sweep's approvals belong, and what writing them needs to know. */
export interface ApprovalPlace {
  /** The parser's folder in a working tree. A build with none, such as a package, gets its approvals through one file. */
  home?: string;
  /** With one, approvals are added to that file. Otherwise each gets a file of its own. */
  file?: string;
  timezone: string;
  /** The ids that the default branch holds. */
  spent: string[];
}

/** Neither `home` nor `file` is set where the config is only a copy. The store then keeps the approvals. */
export function approvalPlaceOf({ config }: Context, { request, builds, plan }: FinishedSweep): ApprovalPlace {
  const { origin } = builds.candidate;
  const { repo } = config.parser;
  // A baseline that the user named may be a commit of this very branch, whose approvals are still needed for its merge.
  const isMerged = request.baseline === undefined || (request.baseline === "promoted" && request.trigger !== "cli");
  const facts = { timezone: config.timezone, spent: isMerged ? plan.spent : [] };
  if (config.commit !== undefined) return facts;
  const localRepo = origin.kind === "git" && isAbsolute(repo) ? repo : undefined;
  const home = origin.kind === "dir" ? join(origin.path, origin.subfolder) : localRepo;
  return {
    ...facts,
    home,
    file: request.intents ?? (home ? undefined : join(config.folder, "sweepgate.intents.yaml")),
  };
}

/** Writes a sweep's approvals so that the next sweep finds them or, failing that, can be given them. */
export class ApprovalFiles {
  /** What the last call of `write` did. */
  written = "";
  deleted: string[] = [];
  /** False when a sweep needs `--intents` to read them. */
  readonly isFound: boolean;
  readonly #place: ApprovalPlace;
  readonly #folder: string;
  readonly #named: string | undefined;

  constructor(place: ApprovalPlace) {
    this.#place = place;
    this.#folder = join(place.home ?? "", folderName);
    this.#named = place.file;
    this.isFound = this.#named === undefined;
  }

  write(approval: Approval): void {
    const day = DateTime.now().setZone(this.#place.timezone).toISODate();
    const path = this.#named ?? join(this.#folder, `${day}-${approval.id}.intents.yaml`);
    const text = approvalsYaml([approval], existsSync(path) ? openYaml(path) : undefined);
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileAtomic.sync(path, text);
    } catch (error) {
      throw new UserError(
        `${displayName(path)} cannot be written (${codeOf(error)}). Name another file with --intents.`,
      );
    }
    this.written = path;
    this.deleted = this.#named
      ? []
      : this.#spentFiles().filter((file) => !looksRenamed(readFileSync(file, "utf8"), text));
    for (const file of this.deleted) rmSync(file, { force: true });
  }

  /** Those that hold nothing but approvals which the baseline holds too. One that sets pages aside, or waives a gap, is never spent. */
  #spentFiles(): string[] {
    return intentsFilesIn(this.#folder).filter((path) => {
      const { ids, approvals, unexercised } = readSpent([path]);
      const isOnlyApprovals = approvals.length > 0 && ids.length === approvals.length && unexercised.length === 0;
      const lasts = setAsideBy(approvals).size > 0 || approvals.some(({ waivers }) => waivers.some(isLasting));
      return isOnlyApprovals && ids.every((id) => this.#place.spent.includes(id)) && !lasts;
    });
  }
}

/** Takes an approval out of the files at a place, and deletes one that holds nothing else. Returns those files. */
export function removeApproval({ home, file }: Pick<ApprovalPlace, "home" | "file">, id: string): string[] {
  const paths = [...(home ? intentsFilesIn(join(home, folderName)) : []), ...(file && existsSync(file) ? [file] : [])];
  const holding = [...new Set(paths)].filter((path) => readSpent([path]).approvals.some((one) => one.id === id));
  for (const path of holding) {
    const rest = withoutApproval(openYaml(path), id);
    if (rest === undefined) rmSync(path);
    else writeFileAtomic.sync(path, rest);
  }
  return holding;
}

function intentsFilesIn(folder: string): string[] {
  return namesInFolder(folder)
    .filter(isIntentsFile)
    .map((name) => join(folder, name));
}

/**
 * Git takes a deleted file and a new one that share half their lines for a rename, and two branches that rename one
 * file differently conflict. So such a file stays until a later accept.
 */
function looksRenamed(old: string, fresh: string): boolean {
  const pieces = (text: string) => text.match(/[^\n]{0,63}\n|[^\n]{1,64}/g) ?? [];
  const known = new Set(pieces(old.replaceAll("\r", "")));
  const shared = pieces(fresh)
    .filter((piece) => known.has(piece))
    .join("");
  return shared.length > 0.4 * Math.max(old.length, fresh.length);
}
