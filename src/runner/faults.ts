import { dirname, isAbsolute, join } from "node:path";
import { pathToFileURL } from "node:url";
import { UserError } from "../core/model/errors.ts";
import type { Failure } from "../core/model/outcome.ts";
import { howToInstall } from "../core/model/python.ts";
import { clip } from "../core/text/words.ts";
import { isInPackage, isInside, pathFrom, realPath } from "../system/paths.ts";
import type { ThrownError } from "./protocol.ts";
import type { RunSetup } from "./setup.ts";

const longestMessage = 2000;

export function failureOf(fault: ThrownError & { invalid?: boolean }, setup: RunSetup): Failure {
  const at = ownLine(fault, setup);
  const message = clip(withoutBuildPaths(fault.message, setup), longestMessage);
  return { kind: "failure", cause: fault.invalid ? "invalid" : "threw", message, ...(at && { at }) };
}

/** Two builds lie in different folders, and the same fault must read the same in both. */
export function withoutBuildPaths(text: string, { build }: RunSetup): string {
  const names: [folder: string, name: string][] = [
    [realPath(join(build.root, "node_modules")), "node_modules"],
    [realPath(join(build.top, "node_modules")), "node_modules"],
    [build.root, "."],
    [build.top, pathFrom(build.root, build.top) || "."],
  ];
  let plain = text;
  for (const [folder, name] of names) {
    for (const spelling of [pathToFileURL(folder).href, folder]) {
      plain = plain.replaceAll(`${spelling}/`, name === "." ? "" : `${name}/`).replaceAll(spelling, name);
    }
  }
  // A workspace's packages may each link to an install of their own.
  return plain.replace(/(?<=^|[\s'"(])(?:file:\/\/)?\/[^\s'"]*?\/node_modules\//g, "node_modules/");
}

/** The innermost frame in the user's own code, as `file:line`. For an `npm:` build the package is that code. */
function ownLine({ frames = [] }: ThrownError, { build, parser }: RunSetup): string | undefined {
  const { origin } = build.ref;
  const packagePath = origin.kind === "npm" ? `/node_modules/${origin.name}/` : undefined;
  const adapterFolder = parser.adapter ? dirname(parser.adapter) : parser.configFolder;
  for (const [file, line] of frames) {
    if (!isAbsolute(file)) return `${file}:${line}`;
    if (packagePath && file.includes(packagePath)) return `${file.split(packagePath).at(-1)}:${line}`;
    if (isInPackage(file)) continue;
    const base = isInside(build.top, file) ? build.root : adapterFolder;
    return `${pathFrom(base, file)}:${line}`;
  }
  return undefined;
}

/** A command that could not start for want of a Python. That says nothing about the build. */
export function lackOfPython({ parser }: RunSetup, prints: string): UserError | undefined {
  const tooOld = /^Sweepgate needs Python .*/m.exec(prints)?.[0];
  if (tooOld)
    return new UserError(`${tooOld} Install a newer one, and name it in \`parser.command\` or \`parser.install\`.`);
  const [, program] =
    /(\S*\b(?:python[\d.]*|uv|poetry|pdm|pipenv)): (?:(?:command )?not found|No such file)/.exec(prints) ?? [];
  if (!program || !parser.command?.includes(program)) return undefined;
  const wayOut = /^\.?venv\//.test(program)
    ? "Nothing made that virtualenv. Commit a lockfile or a requirements.txt, or set `parser.install`."
    : `${howToInstall(program)}, or correct \`parser.command\`.`;
  return new UserError(`\`parser.command\` runs ${program}, which was not found. ${wayOut}`);
}
