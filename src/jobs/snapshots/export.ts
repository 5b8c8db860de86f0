import { existsSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { UserError } from "../../core/model/errors.ts";
import { withSecretsMasked } from "../../core/model/snapshot.ts";
import type { Context } from "../context.ts";
import { chooseSnapshots, type SnapshotFilter } from "./choose.ts";

/** Takes the next piece of a file. */
export type WritePiece = (piece: Uint8Array) => void | Promise<void>;

/** Writes snapshots and their captures as WARC, and returns how many snapshots those are. */
export async function writeExport(context: Context, selection: SnapshotFilter, isPacked: boolean, write: WritePiece) {
  const { captures, snapshots } = chooseSnapshots(context, selection);
  if (snapshots.length === 0)
    throw new UserError("There are no snapshots to export. List them with `sweepgate snapshots`.");
  const { writeWarc } = await import("../../capture/export.ts");
  const chosen = { captures, snapshots: snapshots.map(withSecretsMasked) };
  for await (const piece of writeWarc(chosen, (hash) => context.store.blobs.get(hash), isPacked)) await write(piece);
  return snapshots.length;
}

/** Saves what `produce` writes, which is to be packed if the name ends in `.gz`. The file appears only when whole. */
export async function saveExport<T>(path: string, produce: (isPacked: boolean, write: WritePiece) => Promise<T>) {
  if (!/\.warc(\.gz)?$/i.test(path) && existsSync(path)) {
    throw new UserError(`${path} exists and is not named as a WARC file. Give a name that ends in .warc.gz or .warc.`);
  }
  const draft = `${path}.${process.pid}.part`;
  try {
    const file = await open(draft, "w");
    const result = await produce(/\.gz$/i.test(path), (piece) => file.appendFile(piece)).finally(() => file.close());
    await rename(draft, path);
    return result;
  } catch (error) {
    await rm(draft, { force: true });
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new UserError(`${path} cannot be written: ${error.message.split(",")[0]}. Give another path.`);
  }
}
