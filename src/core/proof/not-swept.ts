import picomatch from "picomatch";
import { entryOf, groupBy } from "../model/collections.ts";

/** An entry of `parser.notSwept`: code that the scrape does not use. Without `function`, all of the files that match. */
export interface NotSwept {
  file: string;
  function?: string;
}

/** Changed code that no page ran, as `accept --always` would list it. */
export interface Untested {
  file: string;
  /** The functions and top-level values that hold it. None where no page loads the file. */
  names: string[];
  /** The outermost folder around it from which no page loads anything. */
  folder?: string;
}

const matchers = new Map<string, picomatch.Matcher>();

/** `names` are those of the functions and values around the code. A folder stands for all that lies in it. */
export function isNotSwept(entries: readonly NotSwept[], file: string, names: readonly string[] = []): boolean {
  return entries.some((entry) => {
    const glob = entry.file.replace(/^\.\/|\/+$/g, "");
    const matches = entryOf(matchers, glob, () => picomatch([glob, `${glob}/**`], { dot: true }));
    return (entry.function === undefined || names.includes(entry.function)) && (glob === file || matches(file));
  });
}

/** As it is written in the config. */
export function entryText({ file, function: name }: NotSwept): string {
  return name === undefined
    ? JSON.stringify(file)
    : `{ file: ${JSON.stringify(file)}, function: ${JSON.stringify(name)} }`;
}

export function entriesFor({ file, names, folder }: Untested): NotSwept[] {
  if (names.length > 0) return names.map((name) => ({ file: asGlob(file), function: name }));
  return [{ file: folder === undefined ? asGlob(file) : `${asGlob(folder)}/**` }];
}

/** The few entries that would have cleared most stops, the best first. A stop is the entries that one commit lacked. */
export function suggestEntries(stops: readonly NotSwept[][], most = 6): { entry: NotSwept; stops: number }[] {
  const wanted = stops.flatMap((stop, index) => stop.map((entry) => ({ entry, index })));
  // The same function in the files of many sites is one entry.
  const alike = groupBy(wanted, ({ entry }) =>
    entry.function === undefined
      ? entry.file
      : `${entry.function} ${entry.file.split("/").length} ${entry.file.split("/")[0]}`,
  );
  return [...alike.values()]
    .map((all) => ({
      entry: { file: all.map(({ entry }) => entry.file).reduce(commonGlob), function: all[0]?.entry.function },
      stops: new Set(all.map(({ index }) => index)).size,
    }))
    .sort((a, b) => b.stops - a.stops)
    .slice(0, most);
}

/** `sites/a/a.config.js` and `sites/b/b.config.js` give one glob, with a star for each name. */
function commonGlob(a: string, b: string): string {
  const others = b.split("/");
  const steps = a.split("/");
  const common = steps.map((step, index) => {
    const other = others[index] ?? "";
    if (step === other) return step;
    const endings = index === steps.length - 1 ? [/(\.\w+){2}$/, /\.\w+$/].map((form) => form.exec(step)?.[0]) : [];
    return `*${endings.find((ending) => ending && other.endsWith(ending)) ?? ""}`;
  });
  return common.join("/");
}

function asGlob(path: string): string {
  return path.replace(/[*?[\]{}()!]/g, "\\$&");
}
