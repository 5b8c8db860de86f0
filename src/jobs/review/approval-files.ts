import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { DateTime } from "luxon";
import writeFileAtomic from "write-file-atomic";
import { codeOf, namesInFolder } from "../../builds/cache.ts";
import { approvalsYaml } from "../../config/approvals.ts";
import { readSpent } from "../../config/intents.ts";
import { displayName, openYaml } from "../../config/yaml-file.ts";
import type { Approval } from "../../core/intents/approval.ts";
import { setAsideBy } from "../../core/intents/approval.ts";
import { isIntentsFile } from "../../core/intents/intent.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Plan } from "../../core/model/plan.ts";
import type { Context } from "../context.ts";
import type { FinishedSweep } from "../sweep/finished.ts";

const folderName = "intents";

/** Where a sweep's approvals are written, so that the next sweep finds them or, failing that, can be given them. */
export class ApprovalFiles {
  /** What the last call of `write` did. */
  written = "";
  deleted: string[] = [];
  /** False when a sweep needs `--intents` to read them. */
  readonly isFound: boolean;
  readonly #context: Context;
  readonly #plan: Plan;
  readonly #folder: string;
  readonly #named: string | undefined;

  /** With `named`, approvals are added to that file. Otherwise each gets a file of its own. */
  constructor(context: Context, { request, builds, plan }: FinishedSweep, named = request.intents) {
    const { origin } = builds.candidate;
    const { repo } = context.config.parser;
    const localRepo = origin.kind === "git" && isAbsolute(repo) ? repo : undefined;
    const home = origin.kind === "dir" ? join(origin.path, origin.subfolder) : localRepo;
    this.#context = context;
    this.#plan = plan;
    this.#folder = join(home ?? context.config.folder, folderName);
    // A build with no folder here, such as a package, gets all its approvals through one file.
    this.#named = named ?? (home ? undefined : join(context.config.folder, "sweepgate.intents.yaml"));
    this.isFound = this.#named === undefined;
  }

  write(approval: Approval): void {
    const day = DateTime.now().setZone(this.#context.config.timezone).toISODate();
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

  /** Those that hold nothing but approvals which the baseline holds too. One that sets pages aside is never spent. */
  #spentFiles(): string[] {
    const paths = namesInFolder(this.#folder)
      .filter(isIntentsFile)
      .map((name) => join(this.#folder, name));
    return paths.filter((path) => {
      const { ids, approvals, unexercised } = readSpent([path]);
      const isOnlyApprovals = approvals.length > 0 && ids.length === approvals.length && unexercised.length === 0;
      return isOnlyApprovals && ids.every((id) => this.#plan.spent.includes(id)) && setAsideBy(approvals).size === 0;
    });
  }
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
