import { posix } from "node:path";
import type { Build, ParserSettings } from "../core/model/build.ts";
import { type ChangedFile, changedFiles } from "./changed-files.ts";

const requirementsFile = /^(requirements([-_.](base|prod\w*))?\.txt|(poetry|uv|pdm|Pipfile)\.lock|pyproject\.toml)$/;
const pythonCommand = /^(\S*\/)?python[\d.]*\s/;
const comment = /(^|\s)#.*/g;
/** In a pyproject.toml: the standard `dependencies = [...]`, or Poetry's table. */
const packageList =
  /^dependencies\s*=\s*\[(?:"[^"]*"|'[^']*'|[^\]"'])*\]|^\[tool\.poetry\.dependencies\](?:\n[^[].*|\n)*/gm;

/**
 * The changed files that list Python packages, where nothing installs them: both builds then run the machine's own
 * packages, and the sweep cannot have seen the change.
 */
export function uninstalledRequirements(baseline: Build, candidate: Build, parser: ParserSettings): string[] {
  if (parser.install || parser.build || !pythonCommand.test(parser.command ?? "")) return [];
  return changedFiles(baseline, candidate)
    .filter(({ path }) => requirementsFile.test(posix.basename(path)))
    .filter((file) => packagesIn(file, "before") !== packagesIn(file, "after"))
    .map(({ path }) => path);
}

/** Without comments, and without the other settings of a pyproject.toml. */
function packagesIn(file: ChangedFile, side: "before" | "after"): string {
  const text = String(file[side] ?? "")
    .replace(comment, "")
    .replaceAll("\r", "");
  const lists = file.path.endsWith(".toml") ? (text.match(packageList) ?? []) : [text];
  return lists.join().replace(/\s/g, "");
}
