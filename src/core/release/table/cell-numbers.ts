import type { Json } from "../../model/json.ts";
import { exactNumber } from "../../model/numbers.ts";

export type DecimalMark = "." | ",";

const withMark = {
  ".": /^-?(\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d+)?(e[+-]?\d+)?$/i,
  ",": /^-?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?(e[+-]?\d+)?$/i,
};

/** The marks under which a cell is a number: both for 1,234 and for 12, and none for a word. */
export function separatorsOf(cell: string): DecimalMark[] {
  const bare = bareNumber(cell);
  return ([".", ","] as const).filter((mark) => withMark[mark].test(bare));
}

export function numberWith(mark: DecimalMark, cell: string): Json | undefined {
  const digits = bareNumber(cell)
    .replaceAll(mark === "." ? "," : ".", "")
    .replace(",", ".");
  return exactNumber(digits.replace(/^(-?)0+(?=\d)/, "$1"));
}

/** A spreadsheet shows a long id as 1.7E+18, and saves it so. */
export function isCutOff(cell: string): boolean {
  return /^-?\d([.,]\d{1,5})?E\+(1[1-9]|[2-9]\d)$/.test(cell.trim());
}

/** Without a currency sign, and spaces between thousands. An accountant's (5) is -5. */
function bareNumber(cell: string): string {
  return cell
    .normalize("NFKC")
    .replace(/^\s*\((.*)\)\s*$/, "-$1")
    .replace(/^\s*[-−]\s*\p{Sc}?/u, "-")
    .replace(/^[\p{Sc}\s+]+|[\p{Sc}\s]+$|(?<=\d)[\s'’](?=\d{3})/gu, "");
}
