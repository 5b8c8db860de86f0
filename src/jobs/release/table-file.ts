import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { parse as parseAll } from "csv-parse/sync";
import { InvalidFileError, messageOf, UserError } from "../../core/model/errors.ts";
import { isObject, type JsonObject } from "../../core/model/json.ts";
import { parsePlain } from "../../core/release/plain.ts";
import {
  holdsWholeRecords,
  missingKeyFields,
  type TableHead,
  type TableRow,
} from "../../core/release/table/columns.ts";
import { clip, listSome, plural } from "../../core/text/words.ts";

/** The header is looked for in this many characters. */
const headSize = 64_000;
const longestRow = 64 * 1024 * 1024;

export interface TableFile extends TableHead {
  rows: AsyncIterable<TableRow>;
}

/** Reads as far as the header of JSON Lines or CSV. `name` is "-" for stdin. */
export async function openTable(name: string, key: readonly string[]): Promise<TableFile> {
  const chunks = textOf(name);
  let start = "";
  while (start.length < headSize) {
    const { done, value } = await chunks.next();
    if (done) break;
    start += value;
  }
  async function* whole() {
    yield start;
    yield* chunks;
  }
  const first = start.trimStart()[0];
  if (first === undefined) throw emptyTable(name);
  if (first === "[") throw tableFault(name, "is one JSON list. Give a row a line, as `jq -c '.[]'` prints them.");
  const table = first === "{" ? await openJsonLines(name, whole()) : openCsv(name, start, whole(), key);
  if (hasKey(key, table.columns)) return table;
  throw tableFault(
    name,
    `has no column for the key, ${listSome(missingKeyFields(key, table.columns))}. ` +
      `Its columns are: ${clip(listSome(table.columns, 12), 300)}. Export it with a header, and with the fields of \`parser.key\`.`,
  );
}

export function tableFault(name: string, words: string, line?: number): UserError {
  const place = name === "-" ? "The table on stdin" : name;
  return new InvalidFileError(line === undefined ? `${place} ${words}` : `${place}, line ${line}: ${words}`);
}

export function emptyTable(name: string): UserError {
  return tableFault(
    name,
    "has no rows, so its export may have failed. To fill an empty table, load `sweepgate records`.",
  );
}

function hasKey(key: readonly string[], columns: string[]): boolean {
  return holdsWholeRecords(key, columns) || missingKeyFields(key, columns).length === 0;
}

async function* textOf(name: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const chunk of name === "-" ? process.stdin : createReadStream(name)) {
      const mark = decoder ? "" : chunk.toString("hex", 0, 4);
      if (mark === "504b0304") throw tableFault(name, "is a workbook or a zip file. Save it as CSV, in UTF-8.");
      decoder ??= new TextDecoder({ fffe: "utf-16le", feff: "utf-16be" }[mark.slice(0, 4) as string] ?? "utf-8", {
        fatal: true,
      });
      yield decoder.decode(chunk, { stream: true });
    }
    decoder?.decode();
  } catch (error) {
    if (error instanceof UserError) throw error;
    const isGarbled = Object(error).code === "ERR_ENCODING_INVALID_ENCODED_DATA";
    throw tableFault(
      name,
      isGarbled ? 'is not in UTF-8. Save it so, as "CSV UTF-8" does.' : `cannot be read: ${messageOf(error)}.`,
    );
  }
}

async function openJsonLines(name: string, chunks: AsyncIterable<string>): Promise<TableFile> {
  const rows = jsonRows(name, chunks);
  const first = (await rows.next()).value as TableRow;
  async function* all() {
    yield first;
    yield* rows;
  }
  return { columns: Object.keys(first.cells), rows: all() };
}

async function* jsonRows(name: string, chunks: AsyncIterable<string>): AsyncGenerator<TableRow> {
  let [line, rest] = [0, ""];
  function* rowsIn(texts: string[]): Generator<TableRow> {
    for (const text of texts) {
      line++;
      if (text.trim() !== "") yield { cells: jsonRow(name, text.trim(), line), line };
    }
  }
  for await (const chunk of chunks) {
    const texts = chunk.split(/\n|\r(?=\{)/);
    texts[0] = rest + texts[0];
    rest = texts.pop() ?? "";
    if (rest.length > longestRow) throw tableFault(name, "It is longer than the limit of 64 MB.", line + 1);
    for (const row of rowsIn(texts)) yield row;
  }
  yield* rowsIn([rest]);
}

function jsonRow(name: string, text: string, line: number): JsonObject {
  try {
    // Python writes NaN as it is, which JSON does not allow.
    const row = parsePlain(
      /NaN|Infinity/.test(text)
        ? text.replace(/("(?:[^"\\]|\\.)*")|-?Infinity|NaN/g, (_, quoted = "null") => quoted)
        : text,
    );
    if (isObject(row)) return row;
  } catch {}
  throw tableFault(
    name,
    "It is not one whole JSON object. From PostgreSQL, export with `psql -At`, since \\copy adds backslashes.",
    line,
  );
}

/** The header is the first line that names the key, under any delimiter. A spreadsheet may have a title above it. */
function openCsv(name: string, start: string, chunks: AsyncIterable<string>, key: readonly string[]): TableFile {
  if (/^-+(\+-+)+\r?$/m.test(start)) throw tableFault(name, "is laid out for reading. Export it with `psql --csv`.");
  const lines = start.split(/\r\n|\n|\r/, 30);
  const readings = lines.flatMap((text, index) =>
    [",", ";", "\t", "|"].map((delimiter) => {
      const [cells = []] = parseAll(text, {
        delimiter,
        relax_quotes: true,
        skip_records_with_error: true,
      }) as string[][];
      return {
        delimiter,
        index,
        isSpaced: cells.slice(1).every((cell) => cell[0] === " "),
        columns: cells.map((cell) => cell.trim().replace(/^"(.*)"$/, "$1")),
      };
    }),
  );
  const widestFirst = readings.toSorted((a, b) => b.columns.length - a.columns.length);
  const found = widestFirst.find(({ columns }) => hasKey(key, columns));
  const { delimiter, index, isSpaced, columns } = found ?? (widestFirst[0] as (typeof readings)[number]);
  const twice = found && columns.find((column, place) => column !== "" && columns.indexOf(column) !== place);
  if (twice) throw tableFault(name, `has two columns named "${twice}". Export one of them.`);
  return { columns, delimiter, rows: csvRows(name, chunks, { columns, delimiter, isSpaced }, index + 1) };
}

async function* csvRows(
  name: string,
  chunks: AsyncIterable<string>,
  head: Required<TableHead> & { isSpaced: boolean },
  headerLine: number,
): AsyncGenerator<TableRow> {
  const { columns, delimiter, isSpaced } = head;
  const parser = parse({
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    ltrim: isSpaced,
    from_line: headerLine + 1,
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: longestRow,
  });
  const width = columns.findLastIndex((column) => column !== "") + 1;
  let next = headerLine + 1;
  try {
    for await (const cells of pipeline(Readable.from(chunks), parser, () => {}) as AsyncIterable<string[]>) {
      const line = next++;
      for (const cell of cells) if (cell.includes("\n")) next += cell.split("\n").length - 1;
      const filled = cells.findLastIndex((cell) => cell.trim() !== "") + 1;
      const isHeader = cells.every((cell, place) => cell === columns[place]);
      if (filled === 0 || isHeader || isFooter(cells)) continue;
      if (cells.length < width || filled > columns.length) {
        throw tableFault(
          name,
          `It has ${plural(cells.length, "cell")}, and the header has ${width}. Export the table again, as CSV.`,
          line,
        );
      }
      // PostgreSQL's \copy writes a null so.
      const row: JsonObject = Object.create(null);
      for (const [place, column] of columns.entries()) row[column] = cells[place] === "\\N" ? "" : (cells[place] ?? "");
      yield { cells: row, line };
    }
  } catch (error) {
    throw error instanceof CsvError ? tableFault(name, `It is not CSV. ${clip(error.message, 200)}`, next) : error;
  }
}

/** What psql counts below the rows, or a spreadsheet's sums. */
function isFooter([first = "", ...others]: string[]): boolean {
  if (others.length === 0) return /^\(\d+ rows?\)$/.test(first);
  return /^(grand )?total$/i.test(first) && others.includes("") && !others.some((cell) => /\p{L}/u.test(cell));
}
