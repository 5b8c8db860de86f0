import { UserError } from "../../core/model/errors.ts";
import type { ListedPage, Listing } from "../../core/release/listing.ts";
import type { Sighting } from "../../core/release/patch.ts";
import type { PatchSummary } from "../../core/release/release.ts";
import { TableComparison } from "../../core/release/table/comparison.ts";
import { plural } from "../../core/text/words.ts";
import { withPile } from "../../store/scratch.ts";
import { withLines } from "./patch.ts";
import type { Emit } from "./read-patch.ts";
import { emptyTable, openTable, type TableFile, tableFault } from "./table-file.ts";

/** Hands over what a build lists, and then each of its pages, from wherever the store is. */
export type ReadListing = (onItem: (item: Listing | ListedPage) => Promise<void>) => Promise<void>;

export interface Against extends PatchSummary {
  rows: number;
  /** The sources that differ, and yet have no lines. */
  withheld: TableComparison["withheld"];
}

/** Emits the patch that makes a table equal to a build's records. A fault in the table is found before the first line. */
export function patchAgainst(file: string, readListing: ReadListing, emit: Emit): Promise<Against> {
  return withPile<Sighting, Against>(async (pile) => {
    let opened: { table: TableFile; comparison: TableComparison } | undefined;
    await readListing(async (item) => {
      if ("records" in item) return opened?.comparison.addPage(item);
      if (item.key.length === 0)
        throw new UserError("Rows are matched with records by `parser.key`, which is not set. Set it.");
      const table = await openTable(file, item.key);
      opened = { table, comparison: new TableComparison(item, table, pile) };
    });
    const { table, comparison } = opened as NonNullable<typeof opened>;
    await addRows(file, table, comparison);
    const notes = comparison.notes();

    return withLines(
      comparison.pairs(),
      (sides) => comparison.lineFor(sides),
      async (lines) => {
        for (const piece of lines.pieces()) await emit(piece);
        const summary = lines.summary();
        const onSkips = skipNotes(comparison, summary);
        return { ...summary, notes: [...notes, ...onSkips], rows: comparison.rows, withheld: comparison.withheld };
      },
    );
  });
}

function skipNotes({ mixesSources, doubled }: TableComparison, { skips, notes }: PatchSummary): string[] {
  if (skips > 0 && mixesSources)
    return ["Keys repeat, and the table has no column `source`. Add that, or name one source, and export its rows."];
  if (doubled === 0) return notes;
  const onDoubled = `It skips ${plural(doubled, "key")} with more rows than records. Delete the extra rows.`;
  return doubled < skips ? [onDoubled, ...notes] : [onDoubled];
}

async function addRows(file: string, { rows }: TableFile, comparison: TableComparison): Promise<void> {
  let isEmpty = true;
  for await (const { cells, line } of rows) {
    isEmpty = false;
    try {
      comparison.addRow(cells);
    } catch (error) {
      throw error instanceof UserError ? tableFault(file, error.message, line) : error;
    }
  }
  if (isEmpty) throw emptyTable(file);
}
