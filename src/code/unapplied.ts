import { posix } from "node:path";
import type { ParserSettings } from "../core/model/build.ts";
import { parsePackageJson } from "../core/model/package-json.ts";
import type { ChangedFile } from "./changed-files.ts";

const installScripts = ["preinstall", "install", "postinstall", "prepare"];
const nodeLists = /^(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|(yarn|bun)\.lock)$/;

/** The packages that pages loaded, and those of them whose files differ between the builds. */
export interface LoadedPackages {
  all: string[];
  changed: string[];
}

/** The changed patches, install scripts and lockfiles that the builds did not follow, so that no run has shown them. */
export function unappliedAmong(files: ChangedFile[], { install }: ParserSettings, packages: LoadedPackages): string[] {
  const usesManager = /\b(npm|pnpm|yarn|bun) (ci|i|install)\b|\byarn( *$| +-)/.test(install ?? "");
  const runsScripts = usesManager && !/--ignore-scripts|skip-build/.test(install ?? "");
  const isUnapplied = ({ path, ...contents }: ChangedFile) => {
    const [before, after] = [String(contents.before ?? ""), String(contents.after ?? "")];
    const name = posix.basename(path);
    if (/\.patch$|(^|\/)patches\/.*\.diff$/.test(path))
      return !packages.changed.some((one) => names(`${path}\n${before}${after}`, one));
    if (name === "package.json" && !runsScripts && scriptsIn(before) !== scriptsIn(after)) return true;
    if (!nodeLists.test(name) || install === undefined || usesManager) return false;
    const edits = linesOnlyIn(before, after) + linesOnlyIn(after, before);
    return packages.all.some((one) => !packages.changed.includes(one) && namesVersion(edits, one));
  };
  return files.filter(isUnapplied).map(({ path }) => path);
}

/** Git's hooks are installed this way too, and bear on no package. */
function scriptsIn(json: string): string {
  const { scripts } = parsePackageJson(json);
  return installScripts.map((name) => String(Object(scripts)[name] ?? "").replace(/^husky( install)?$/, "")).join("\n");
}

function names(text: string, name: string): boolean {
  return text.includes(name) || text.includes(name.replace("/", "+"));
}

/** As a dependency, a download or a lockfile's key. */
function namesVersion(lines: string, name: string): boolean {
  return [`"${name}":`, `/${name}/-/`, ` ${name}@`, `"${name}@`, `'${name}@`].some((form) => lines.includes(form));
}

function linesOnlyIn(text: string, other: string): string {
  const plain = (line: string) => line.replace(/,?\s*$/, "");
  const known = new Set(other.split("\n").map(plain));
  return text
    .split("\n")
    .filter((line) => !known.has(plain(line)))
    .join("\n");
}
