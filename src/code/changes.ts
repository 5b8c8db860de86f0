import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Build, isScript } from "../core/model/build.ts";
import { union } from "../core/model/collections.ts";
import type { CodeChanges } from "../core/model/coverage.ts";
import type { DescribedNode, Describer } from "../core/model/description.ts";
import { dependenciesOf, type PackageJson, parsePackageJson } from "../core/model/package-json.ts";
import { emptyTrace, type Trace } from "../core/model/trace.ts";
import { isInNodeModules } from "../system/paths.ts";
import { type ChangedFile, changedFiles } from "./changed-files.ts";
import type { RunFacts } from "./line-uses.ts";

const dependencyFile =
  /(^|\/)(node_modules\/.*|package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|bun\.lockb?|[^/]+\.(lock|tgz|whl|patch)|(requirements\/?|constraints)[^/]*\.txt|\.python-version|pyproject\.toml|Pipfile|Gemfile|go\.(mod|sum)|Cargo\.toml|composer\.json)$/;

/**
 * How two builds differ. Give it checkouts: an install or a build step may have rewritten a prepared build's files.
 * What a parser was seen to load or read counts, whatever it looks like.
 */
export async function codeChanges(
  baseline: Build,
  candidate: Build,
  known: Partial<RunFacts> & { countsScripts?: boolean } = {},
): Promise<CodeChanges> {
  const noTraces = { baseline: emptyTrace(), candidate: emptyTrace() };
  const facts = { traces: noTraces, notSwept: [], adapterText: "", loadedTogether: [], ...known };
  const { describer, countsScripts = !describer } = facts;
  const traces = Object.values(facts.traces);
  const changes: CodeChanges = {
    lines: [],
    untraced: [],
    unparsable: [],
    stamps: {},
    dependenciesChanged: false,
    hunks: {},
  };
  if ([baseline, candidate].some(({ ref }) => ref.origin.kind === "npm")) {
    return { ...changes, dependenciesChanged: baseline.ref.id !== candidate.ref.id };
  }
  const read = traces.flatMap(({ alsoUsed }) => alsoUsed);
  const loaded = traces.flatMap((trace) => Object.keys(trace.loaded));
  const seen = { ...candidate, code: [...candidate.code, ...loaded], data: [...candidate.data, ...read] };
  const scripts: ChangedFile[] = [];
  for (const file of changedFiles(baseline, seen)) {
    const hasLines = file.isCode && (describer?.handles(file.path) || (countsScripts && isScript(file.path)));
    if (!hasLines) changes.stamps[file.path] = candidate.files[file.path] ?? "";
    if (dependencyFile.test(file.path)) {
      changes.dependenciesChanged = true;
    } else if (posix.basename(file.path) === "package.json") {
      // A changed version alone is no change to a parser, unless it reads the file.
      const [before = {}, after = {}] = [file.before, file.after].map((json) => parsePackageJson(String(json)));
      changes.dependenciesChanged ||= !isDeepStrictEqual(dependenciesOf(before), dependenciesOf(after));
      if (read.includes(file.path) || loadingRulesOf(before) !== loadingRulesOf(after))
        changes.untraced.push(file.path);
    } else if (hasLines) {
      scripts.push(file);
    } else {
      changes.untraced.push(file.path);
    }
  }
  if (scripts.length > 0) await addScripts(changes, scripts, candidate, facts);
  changes.untraced.sort();
  changes.others = union(baseline.others, candidate.others)
    .filter((file) => baseline.files[file] !== candidate.files[file] && !read.includes(file) && !loaded.includes(file))
    // `init` edits this file, and all that it does to a build shows as other files.
    .filter((file) => !/(^|\/)\.gitignore$/.test(file))
    .sort();
  for (const file of changes.untraced) changes.stamps[file] = candidate.files[file] ?? "";
  return changes;
}

async function addScripts(
  changes: CodeChanges,
  scripts: ChangedFile[],
  candidate: Build,
  facts: RunFacts,
): Promise<void> {
  const { describer } = facts;
  const { prepareToTrace, traceScripts, isUnparsable, hunksOf } = await import("./scripts.ts");
  const described =
    describer &&
    (await treesOf(
      scripts.filter(({ path }) => describer.handles(path)),
      describer,
    ));
  if (!described) await prepareToTrace(scripts);
  const { lines, untraced } = traceScripts(scripts, described?.trees);
  await (await import("./line-uses.ts")).noteUses(lines, candidate, facts);
  changes.lines = lines
    .map(({ line }) => line)
    .sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
  changes.untraced.push(...untraced);
  for (const { path, before, after } of scripts) {
    const isBroken = () =>
      describer?.handles(path)
        ? described?.broken.has(path)
        : after && isUnparsable(path, after) && !(before && isUnparsable(path, before));
    if (untraced.includes(path) && isBroken()) changes.unparsable.push(path);
    if (before && after) changes.hunks[path] = hunksOf(before, after);
  }
}

async function treesOf(files: ChangedFile[], describer: Describer) {
  const trees = new Map<Buffer, DescribedNode[]>();
  /** Those that have bad syntax now. One that had it before too is more likely a template than code. */
  const broken = new Set<string>();
  const isInvalid = async (path: string, content: Buffer | undefined) => {
    const tree = content && (await describer.treeOf(path, content));
    if (content && Array.isArray(tree)) trees.set(content, tree);
    return tree === "invalid";
  };
  for (const { path, before, after } of files) {
    const wasInvalid = await isInvalid(path, before);
    if ((await isInvalid(path, after)) && !wasInvalid) broken.add(path);
  }
  return { trees, broken };
}

/** What decides which file an import finds. As text, since the order of conditions in `exports` counts. */
function loadingRulesOf({ type, main, exports, imports, scripts }: PackageJson): string {
  return JSON.stringify([type, main, exports, imports, Object(scripts).build]);
}

const compilerSettings = /(^|\/)[jt]sconfig[^/]*\.json$/;

/** Whether a change to this file could make the same import find another file, or compile to other code. */
export function decidesLoading(path: string): boolean {
  const isList = dependencyFile.test(path) && !isInNodeModules(path);
  return isList || posix.basename(path) === "package.json" || compilerSettings.test(path);
}

/** Those of the changed files that every source depends on, though no page reads them. */
export function settingsAmong(untraced: readonly string[], traces: readonly Trace[]): string[] {
  const loadsTypeScript = traces.some(({ loaded }) => Object.keys(loaded).some((file) => /\.[cm]?tsx?$/.test(file)));
  return untraced.filter(
    (file) => posix.basename(file) === "package.json" || (loadsTypeScript && compilerSettings.test(file)),
  );
}
