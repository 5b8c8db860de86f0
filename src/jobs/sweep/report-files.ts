import { access, constants, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, UserError } from "../../core/model/errors.ts";

export const changeFiles = [
  ["changeset.jsonl", "intended"],
  ["side-effects.jsonl", "sideEffect"],
] as const;

/** Made before the work starts, so that a wrong path costs no sweep. */
export async function makeOutFolder(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
  } catch (error) {
    throw new UserError(`The folder ${folder} cannot be written (${messageOf(error)}). Give another with --out.`);
  }
}

/** If this sweep ends in an error, an earlier one's pass must not stand in for its result. */
export async function removeReportFiles(folder: string): Promise<void> {
  for (const name of ["report.json", "REPORT.md", "junit.xml", "changeset.jsonl", "side-effects.jsonl"]) {
    await rm(join(folder, name), { force: true });
  }
}
