import stringWidth from "string-width";

const gap = "  ";
const narrowest = 12;
const graphemes = new Intl.Segmenter();

/**
 * Lines up cells of visible text by the columns that a terminal gives them: two for a Hangul syllable. The widest
 * columns are cut first. `shown` counts the columns that fit at all.
 */
export function renderTable(rows: readonly (readonly string[])[], room: number): { lines: string[]; shown: number } {
  const wanted = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => stringWidth(row[column] ?? ""))));
  const widths = widthsWithin(wanted, room);
  const lines = rows.map((row) =>
    widths
      .map((width, column) => toWidth(row[column] ?? "", width))
      .join(gap)
      .trimEnd(),
  );
  return { lines, shown: widths.length };
}

function widthsWithin(wanted: number[], room: number): number[] {
  const capped = (widths: number[], cap: number) => widths.map((width) => Math.min(width, cap));
  const total = (widths: number[]) => widths.reduce((sum, width) => sum + width + gap.length, -gap.length);
  const kept = wanted.slice(0, room);
  while (kept.length > 1 && total(capped(kept, narrowest)) > room) kept.pop();
  let cap = room;
  while (cap > narrowest && total(capped(kept, cap)) > room) cap--;
  return capped(kept, cap);
}

function toWidth(text: string, width: number): string {
  const fitted = stringWidth(text) <= width ? text : `${startOf(text, width - 1)}…`;
  return fitted + " ".repeat(width - stringWidth(fitted));
}

function startOf(text: string, width: number): string {
  let start = "";
  for (const { segment } of graphemes.segment(text)) {
    if (stringWidth(start + segment) > width) break;
    start += segment;
  }
  return start;
}
