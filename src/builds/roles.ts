import { posix } from "node:path";
import { isIntentsFile } from "../core/intents/intent.ts";
import { type Build, differingFiles, isScript } from "../core/model/build.ts";
import { entryOf, groupBy } from "../core/model/collections.ts";
import { folderOf, foldersUpFrom, isInNodeModules, isUnder, pathFrom } from "../system/paths.ts";
import type { BuildContext } from "./context.ts";
import { globMatcher } from "./globs.ts";
import { isLocal } from "./repository.ts";

const otherLanguage = /\.(py|rb|php|go|rs|java|kt|scala|cs|swift|pl|pm|lua|exs?|r|c|cc|cpp|h|sh)$/i;
const declarations = /\.d\.([cm]?ts|\w+\.ts)$|\.pyi$/i;
const testFile =
  /\.(test|spec|test-d|bench|stories)\.\w+$|_(test|spec)\.(py|go|rb|exs)$|(^|\/)(tests?\.\w+|test_[^/]*\.py|conftest\.py)$|(^|\/)__(tests|mocks|snapshots|fixtures|data)__\/|\.snap$/i;
const testFolder = /(^|\/)(tests?|spec|e2e|fixtures?|testdata|cypress)\//i;
/** By name, since `shop.config.js` is how many scrapers name a site's parser. */
const toolFile =
  /(^|\/)((vite|vitest|jest|eslint|prettier|playwright|cypress|stryker|commitlint|lint-staged|stylelint|tailwind|postcss|ava|karma|knip)\.(config|conf|setup|workspace)\.[^/]+|(biome|renovate|nodemon|typedoc|knip)\.jsonc?|(docker-)?compose[^/]*\.ya?ml|Dockerfile[^/]*|Jenkinsfile|Procfile|(azure|bitbucket)-pipelines\.yml|(gulp|grunt|nox)file\.\w+|sweepgate(\.[\w.-]+)?\.(ya?ml|py)|sweepgate\.[\w.-]+\.[cm]?[jt]s|report\.json|junit\.xml)$/i;
/** Not code of the parser, but they decide what a build step makes of it. */
const compilerConfig =
  /(^|\/)((babel|webpack|rollup|rolldown|tsup|tsdown|esbuild)\.config\.[^/]+|\.babelrc[^/]*|\.swcrc|setup\.py|\.python-version)$/;
const hidden = /(^|\/)\.(?!\.\/|env$|npmrc$|yarn\/patches\/)/;
const forPeople =
  /\.(md|mdx|markdown|rst|adoc|pdf|png|jpe?g|gif|webp|svg|ico|s?css|x?html?|har|warc(\.gz)?|log|map)$|^(\.\.\/)*docs?\/|(^|\/)(README|LICEN[CS]E|CHANGELOG|NOTICE|AUTHORS|CODEOWNERS|COPYING)(\.txt)?$/i;

/** Sorts a build's files, by their paths from its root, into parser code, its data, and the rest. */
export function rolesOf(paths: string[], context: BuildContext): Pick<Build, "code" | "data" | "others"> {
  const { include, adapter, command } = context.parser;
  const isIncluded = include && globMatcher(include);
  const isOurs = ownFileMatcher(paths, context);

  function roleOf(path: string): "code" | "data" | undefined {
    if (isInNodeModules(path)) return "data";
    if (isOurs(path) || declarations.test(path) || testFile.test(path)) return undefined;
    const isSource = isScript(path) || otherLanguage.test(path);
    if (isIncluded?.(path) && isSource) return "code";
    if (compilerConfig.test(path)) return "data";
    if (toolFile.test(path) || hidden.test(path) || (testFolder.test(path) && !isIncluded?.(path))) return undefined;
    if (!isSource) return forPeople.test(path) ? undefined : "data";
    return !include && (command || !adapter || isScript(path)) ? "code" : undefined;
  }

  const roles = paths.map(roleOf);
  return {
    code: paths.filter((_, index) => roles[index] === "code"),
    data: paths.filter((_, index) => roles[index] === "data"),
    others: paths.filter((path, index) => !roles[index] && !isOurs(path)),
  };
}

const aboutTheCode =
  /\.(md|markdown|rst|adoc)$|^(\.\.\/)*(docs?|\.github)\/|(^|\/)(LICEN[CS]E|CODEOWNERS|\.gitignore)$/i;

/** Whether two builds differ in nothing that a scraper runs with: only in docs, tests, CI settings and intents. */
export function runAlike(one: Build, other: Build): boolean {
  const others = new Set([...one.others, ...other.others]);
  const isAside = (path: string) =>
    isIntentsFile(path) ||
    (others.has(path) && [aboutTheCode, testFile, testFolder].some((pattern) => pattern.test(path)));
  return differingFiles(one, other).every(isAside);
}

function ownFileMatcher(paths: string[], context: BuildContext): (path: string) => boolean {
  const absolute = isLocal(context) ? [context.parser.adapter ?? [], context.notParser ?? []].flat() : [];
  // One that holds the parser itself, as when golden.yaml lies beside it, would hide all its code.
  const holdsParser = (folder: string) => /^(\.\.\/?)*$/.test(folder);
  const named = absolute.map((path) => pathFrom(context.parser.repo, path)).filter((path) => !holdsParser(path));
  const golden = paths.filter((path) => /(^|\/)golden\/golden\.ya?ml$/.test(path)).map(folderOf);
  // A sources module may list a thousand fixtures, and trying each on every file would take seconds.
  const byFolder = groupBy(named, (path) => path.replace(/\/?[^/]*[*?[\]{}()!].*/, ""));
  const matchers = new Map<string, (path: string) => boolean>();
  const isNamed = (path: string) =>
    ["", ...foldersUpFrom(path)].some((folder) => {
      const own = byFolder.get(folder);
      return own && (own.includes(folder) || entryOf(matchers, folder, () => globMatcher(own))(path));
    });
  return (path) =>
    isIntentsFile(path) ||
    posix.basename(path) === "golden.yaml" ||
    isNamed(path) ||
    golden.some((folder) => isUnder(path, folder));
}
