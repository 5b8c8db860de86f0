import { createWriteStream, existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { writeWarc } from "../../capture/export-writer.ts";
import { UserError } from "../../core/model/errors.ts";
import { type Snapshot, storedHeaders, storedUrl } from "../../core/model/snapshot.ts";
import type { Context } from "../context.ts";
import { chooseSnapshots, type SnapshotFilter } from "./choose.ts";

/** Writes snapshots and their captures as WARC, packed if the name ends in `.gz`. The file appears only when whole. */
export async function exportSnapshots(context: Context, selection: SnapshotFilter, path: string): Promise<number> {
  if (!/\.warc(\.gz)?$/i.test(path) && existsSync(path)) {
    throw new UserError(`${path} exists and is not named as a WARC file. Give a name that ends in .warc.gz or .warc.`);
  }
  const chosen = chooseSnapshots(context, selection);
  if (chosen.snapshots.length === 0)
    throw new UserError("There are no snapshots to export. List them with `sweepgate snapshots`.");
  const draft = `${path}.${process.pid}.part`;
  try {
    await pipeline(
      writeWarc(
        { ...chosen, snapshots: chosen.snapshots.map(withoutSecrets) },
        (hash) => context.store.blobs.get(hash),
        /\.gz$/i.test(path),
      ),
      createWriteStream(draft),
    );
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new UserError(`${path} cannot be written: ${error.message.split(",")[0]}. Give another path.`);
  }
  return chosen.snapshots.length;
}

/** A store from an earlier release may hold tokens in its URLs and headers. */
function withoutSecrets(snapshot: Snapshot): Snapshot {
  const masked = <Answer extends Pick<Snapshot, "url" | "headers">>(answer: Answer) => ({
    ...answer,
    url: storedUrl(answer.url, {}),
    headers: storedHeaders(answer.headers, {}),
  });
  return { ...masked(snapshot), responses: snapshot.responses.map(masked) };
}
