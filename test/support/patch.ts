import { addLine, addPage, inverseOf, joinedLines, patchLines } from "../../src/core/release/patch.ts";
import { releasedRecords } from "../../src/core/release/released-records.ts";

/** The patch of a sweep from `judgePages`. `isIntended` picks its changes. */
export function patchOf({ swept, changes, plan, report }, isIntended = (_change) => true) {
  const table = new Map();
  for (const page of swept) {
    const { source } = page.page;
    const own = changes.filter((change) => change.snapshot === page.snapshot && isIntended(change));
    const records = releasedRecords(page, own, report.newSources.includes(source));
    addPage(table, { source, seenAt: page.capturedAt, ...records }, plan.settings.key);
  }
  return [...patchLines(table)];
}

/** The patch that undoes these, of which the newest comes first. */
export function undoing(...patches) {
  const table = new Map();
  for (const line of patches.flat()) addLine(table, inverseOf(line));
  return [...joinedLines(table)];
}

export const rowId = ({ source, key }) => `${source} ${Object.values(key)}`;

/** A database, as its records by `rowId`, after a patch or the lines of `records`. */
export function applied(rows, lines) {
  const next = { ...rows };
  for (const line of lines) {
    if (line.op === "delete") delete next[rowId(line)];
    else if (line.op !== "skip") next[rowId(line)] = line.record;
  }
  return next;
}
