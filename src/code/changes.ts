import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Build, isScript } from "../core/model/build.ts";
import type { CodeChanges } from "../core/model/coverage.ts";
import { dependenciesOf, type PackageJson, parsePackageJson } from "../core/model/package-json.ts";
import { type ChangedFile, changedFiles } from "./changed-files.ts";

const dependencyFile =
  /(^|\/)(node_modules\/.*|package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|bun\.lockb?|[^/]+\.(lock|tgz|whl|patch)|requirements[^/]*\.txt|pyproject\.toml|Pipfile|Gemfile|go\.(mod|sum)|Cargo\.toml|composer\.json)$/;

/**
 * How two builds differ. Give it checkouts: an install or a build step may have rewritten a prepared build's files.
 * `alsoUsed` names files that a parser was seen to read, which count whatever they look like.
 */
export async function codeChanges(baseline: Build, candidate: Build, alsoUsed: string[] = []): Promise<CodeChanges> {
  if ([baseline, candidate].some(({ ref }) => ref.origin.kind === "npm")) {
    return { lines: [], untraced: [], dependenciesChanged: baseline.ref.id !== candidate.ref.id };
  }
  const scripts: ChangedFile[] = [];
  const untraced: string[] = [];
  let dependenciesChanged = false;
  for (const file of changedFiles(baseline, { ...candidate, data: [...candidate.data, ...alsoUsed] })) {
    if (dependencyFile.test(file.path)) {
      dependenciesChanged = true;
    } else if (posix.basename(file.path) === "package.json") {
      // A changed version alone is no change to a parser, unless it reads the file.
      const [before = {}, after = {}] = [file.before, file.after].map((json) => parsePackageJson(String(json)));
      dependenciesChanged ||= !isDeepStrictEqual(dependenciesOf(before), dependenciesOf(after));
      if (alsoUsed.includes(file.path) || loadingRulesOf(before) !== loadingRulesOf(after)) untraced.push(file.path);
    } else if (file.isCode && isScript(file.path)) {
      scripts.push(file);
    } else {
      untraced.push(file.path);
    }
  }
  if (scripts.length === 0) return { lines: [], untraced, dependenciesChanged };

  const { prepareToTrace, traceScripts } = await import("./scripts.ts");
  await prepareToTrace(scripts);
  const traced = traceScripts(scripts);
  const lines = traced.lines.sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
  return { lines, untraced: [...untraced, ...traced.untraced].sort(), dependenciesChanged };
}

/** What decides which file an import finds. As text, since the order of conditions in `exports` counts. */
function loadingRulesOf({ type, main, exports, imports, scripts }: PackageJson): string {
  return JSON.stringify([type, main, exports, imports, Object(scripts).build]);
}
