import { union } from "../model/collections.ts";
import type { PlannedSource } from "../model/plan.ts";
import { filesBehind, isMeasurable } from "../model/trace.ts";
import type { Outline } from "./outline.ts";
import type { Reach } from "./reach.ts";
import type { ReachFacts } from "./reach-facts.ts";

/**
 * The changed files that no page loads, though they look like some source's parser: `sites/b/parser.js` beside a
 * loaded `sites/a/parser.js`, or a file that is named for a source with no pages.
 */
export function parsersWithoutPages(facts: ReachFacts, reach: ReadonlyMap<string, Reach>): string[] {
  const { code, sources, builds, hits, unmeasured } = facts;
  const { trace, files, outlineOf } = builds.candidate;
  const used = new Set([...reach.values()].flatMap((own) => [...own.files]));
  const present = new Set(files);
  const unloaded = union(
    code.lines.map(({ file }) => file),
    code.untraced,
  ).filter(
    (file) => isMeasurable(trace, file) && present.has(file) && !used.has(file) && !Object.hasOwn(trace.loaded, file),
  );
  const sourceNames = new Set(sources.flatMap(namesOf));
  const atSetUp = filesBehind(trace, []);
  const openedForPages = new Set(
    [...hits.candidate.values()].flatMap(Object.keys).filter((file) => !atSetUp.has(file)),
  );
  const imported = new Set(Object.values(trace.uses).flat());

  function isCounterpart(file: string, loaded: string): boolean {
    const name = nameSwapped(loaded, file);
    if (name === undefined) return false;
    if (namesInPath(loaded).some((each) => sourceNames.has(each))) return sourceNames.has(name);
    if (openedForPages.has(loaded) && !imported.has(loaded)) return true;
    const exported = exportsOf(outlineOf(loaded));
    return exportsOf(outlineOf(file)).some((each) => exported.includes(each));
  }

  return unloaded.filter((file) => {
    const owners = sources.filter(({ source }) => namesInPath(file).includes(source));
    // A page that timed out did not say what it loaded. A source with pages has loaded all that it needs.
    if (owners.some(({ source }) => unmeasured.has(source))) return false;
    // A framework such as Scrapy loads files by name, so one that no longer compiles is a fault wherever it lies.
    if (trace.parsers?.includes(file) || (trace.measures && code.unparsable.includes(file))) return true;
    if (owners.some(({ source, onlyIn }) => !hits.candidate.has(source) && onlyIn !== "baseline")) return true;
    return Object.keys(trace.loaded).some((loaded) => isCounterpart(file, loaded));
  });
}

/** The names by which a source's own files may go. */
export function namesOf({ source, names = [] }: PlannedSource): string[] {
  return [source, ...names];
}

/** A path's folders, and its file's name with fewer and fewer endings. */
export function namesInPath(path: string): string[] {
  const folders = path.split("/");
  const words = (folders.pop() ?? "").split(".").slice(0, -1);
  return [...folders, ...words.map((_, index) => words.slice(0, index + 1).join("."))];
}

/** The name in one path that gives the other when it is replaced throughout, as `a` in `sites/a/a.config.js`. */
function nameSwapped(path: string, other: string): string | undefined {
  const steps = path.split("/");
  if (steps.length !== other.split("/").length) return undefined;
  const swapped = (name: string, by: string) =>
    steps.map((step) => (step === name || step.startsWith(`${name}.`) ? by + step.slice(name.length) : step)).join("/");
  return namesInPath(path).findLast((name) => namesInPath(other).some((by) => swapped(name, by) === other));
}

/** Any file may have a default export, so that alone makes no two alike. */
function exportsOf(outline: Outline | undefined): string[] {
  const names = (outline?.pieces ?? []).flatMap(({ name }) => (name?.[0] === "exports" ? [name] : []));
  return names.flatMap(([, first, second]) => (first === "default" ? second : first) ?? []);
}
