import { readFileSync, statSync } from "node:fs";
import { relative } from "node:path";
import { getHeapStatistics } from "node:v8";
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { InvalidFileError, messageOf, type UserError } from "../core/model/errors.ts";
import { pageText } from "../core/text/page-text.ts";
import { formatSize } from "../core/text/size.ts";
import { clip, plural, visible } from "../core/text/words.ts";
import { type ConfigProblem, check, type Path } from "./check.ts";

const mostBytes = 16 * 1024 * 1024;
/** Parsed YAML takes up to 200 times the room of its text. */
const maxBytes = Math.min(mostBytes, getHeapStatistics().heap_size_limit / 256);

export interface YamlFile {
  /** The name to show in messages. */
  name: string;
  text: string;
  document: Document;
  lines: LineCounter;
}

export function openYaml(path: string, name = displayName(path)): YamlFile {
  return parseYaml(readText(path, name), name);
}

export function parseYaml(text: string, name: string): YamlFile {
  const lines = new LineCounter();
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), {
    lineCounter: lines,
    prettyErrors: false,
    merge: true,
  });
  // The line itself often shows the cause: a no-break space, or a fence that came along from a web page.
  const problems = document.errors.slice(0, 10).map(({ pos, message }) => {
    const { line } = lines.linePos(pos[0]);
    const written = text.slice(lines.lineStarts[line - 1], lines.lineStarts[line]).trimEnd();
    return `${name}:${line}  ${message}: ${visible(clip(written, 40))}`;
  });
  if (problems.length > 0) throw faultsError(`${name} is not valid YAML`, problems);
  return { name, text, document, lines };
}

/** The file's plain value. An empty file is an empty mapping. */
export function yamlValue({ document, name }: YamlFile): unknown {
  try {
    const value: unknown = document.toJS({ maxAliasCount: 10_000 }) ?? {};
    JSON.stringify(value); // Refuses an alias that holds itself.
    return value;
  } catch (error) {
    throw new InvalidFileError(
      `${name} cannot be read: ${messageOf(error).split("\n")[0]}. Mend its aliases and rerun.`,
    );
  }
}

/** Checks the file against a schema, and reports every fault at once, each with its line. */
export function checkYaml<T>(
  file: YamlFile,
  schema: z.ZodType<T>,
  value = yamlValue(file),
  known: ConfigProblem[] = [],
): T {
  const checked = check(schema, value, (path) => {
    const node = file.document.getIn(path, true);
    return isScalar(node) ? node.source : undefined;
  });
  const fresh = checked.faults.filter((fault) => !known.some(({ path }) => path.join() === fault.path.join()));
  const faults = [...known, ...fresh];
  if (faults.length === 0) return checked.value as T;
  const located = faults.map((fault) => ({ ...fault, line: lineOf(file, fault.path) })).sort((a, b) => a.line - b.line);
  throw faultsError(
    `${file.name} has ${plural(faults.length, "fault")}`,
    located.map(({ line, message }) => `${file.name}:${line}  ${message}`),
  );
}

export function faultsError(title: string, problems: string[]): UserError {
  return new InvalidFileError(
    [`${title}:`, ...problems.map((line) => `  ${line}`), "Correct it and rerun."].join("\n"),
  );
}

/** The document as text again, with the line endings that the file had. It is the document's last use. */
export function yamlText({ document, text }: Pick<YamlFile, "document" | "text">, lineWidth = 0): string {
  // The library would write `007` back as 7 and round a long id, so numbers keep the spelling that they were read in.
  document.schema.tags.push({
    tag: "!spelling",
    default: true,
    identify: (value) => typeof value === "symbol",
    resolve: (spelling: string) => spelling,
    stringify: ({ value }) => (value as symbol).description ?? "",
  });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "number" && Number(node.source) === node.value) node.value = Symbol(node.source);
      // It would also write what cannot be seen as it is, and a scraped name could turn a line around.
      const isQuoted = node.type === "QUOTE_DOUBLE" || node.source === undefined;
      if (typeof node.value === "string" && isQuoted && hasInvisible(node.value))
        node.value = Symbol(quoted(node.value));
    },
  });
  const written = document.toString({ lineWidth });
  return text.includes("\r\n") ? written.replace(/\r?\n/g, "\r\n") : written;
}

function hasInvisible(text: string): boolean {
  return text.split("\n").some((line) => visible(line) !== line);
}

function quoted(text: string): string {
  const escaped = (character: string) => {
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`;
  };
  return [...JSON.stringify(text)].map((each) => (visible(each) === each ? each : escaped(each))).join("");
}

export function displayName(path: string): string {
  const near = relative(process.cwd(), path);
  return near.startsWith("..") ? path : near;
}

export function readText(path: string, name: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new InvalidFileError(`There is no file ${name}. Check the path and rerun.`);
  if (stats.size > maxBytes) {
    const moreHeap = stats.size <= mostBytes ? ", or give Node a larger heap with --max-old-space-size" : "";
    throw new InvalidFileError(
      `${name} is over the limit of ${formatSize(maxBytes)}. Split it or make it smaller${moreHeap}.`,
    );
  }
  const bytes = readFileSync(path);
  const text = pageText(bytes, {}, "utf-8");
  const garbled = text.indexOf("\ufffd");
  if (garbled >= 0 && !bytes.includes("\ufffd")) {
    const line = text.slice(0, garbled).split("\n").length;
    throw new InvalidFileError(`${name}:${line} is not UTF-8. Save the file as UTF-8 and rerun.`);
  }
  return text;
}

/** The line of the key at `path`, or of the nearest thing around it that is in the file. */
function lineOf(file: YamlFile, path: Path): number {
  if (path.length === 0) return 1;
  const parent = path.length === 1 ? file.document.contents : file.document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : file.document.getIn(path, true);
  return isNode(node) && node.range ? file.lines.linePos(node.range[0]).line : lineOf(file, path.slice(0, -1));
}
