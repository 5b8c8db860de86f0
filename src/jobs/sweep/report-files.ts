import { access, constants, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Standing } from "../../core/model/change.ts";
import { messageOf, UserError } from "../../core/model/errors.ts";
import { type ChangeFilter, changeBatches } from "../../store/changes.ts";
import type { Context } from "../context.ts";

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

/** A sweep's changes of one standing as JSON Lines, in pieces. */
export function* changesAsJsonLines(
  { store }: Context,
  sweep: string,
  standing: Standing,
  filter: ChangeFilter = {},
): Generator<string> {
  for (const batch of changeBatches(store, sweep, { ...filter, standing }))
    yield batch.map(({ line }) => `${line}\n`).join("");
}
