import { saveExport, writeExport } from "../../src/jobs/snapshots/export.ts";

/** `snapshots export`, in this process. */
export function exportSnapshots(context, selection, path) {
  return saveExport(path, (isPacked, write) => writeExport(context, selection, isPacked, write));
}
