import { readdirSync, readFileSync } from "node:fs";
import { join, posix, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Build, ParserSettings } from "../core/model/build.ts";
import { groupBy } from "../core/model/collections.ts";
import { makesVirtualenv, packageListIn, packageLists } from "../core/model/python.ts";
import type { Pair } from "../core/model/side.ts";
import { sides } from "../core/model/side.ts";
import type { Trace } from "../core/model/trace.ts";
import { foldersUpFrom } from "../system/paths.ts";
import { changedFiles } from "./changed-files.ts";

const listName = /^(requirements([-_.](base|prod\w*))?\.txt|(poetry|uv|pdm|Pipfile)\.lock|pyproject\.toml|Pipfile)$/;
const pythonCommand = /(^|[\s/])python[\d.]*\s|-m sweepgate\s/;
const comment = /(^|\s)#.*/g;
/** The standard `dependencies = [...]`, or the table of Poetry or Pipenv. */
const inManifest =
  /^dependencies\s*=\s*\[(?:"[^"]*"|'[^']*'|[^\]"'])*\]|^\[(tool\.poetry\.dependencies|packages)\](?:\n(?!\[).*)*/gm;
/** A name and an exact version: in a TOML lockfile, in Pipenv's, or in requirements.txt. */
const pin = /^name = "(.+)"\nversion = "(.+)"|^([\w.-]+)(?:\[.*\])? *== *([\w.!+-]+)(?![\w.*])/gm;

/** A package's normalised name, and one version of it. */
type Version = [name: string, version: string];

/**
 * The changed lists of Python packages that the install did not follow. Both builds then ran packages other than those
 * listed, and the sweep cannot have seen the change. `installed` is asked only if some list changed.
 */
export async function uninstalledRequirements(
  builds: Pair<Build>,
  parser: ParserSettings,
  installed: () => Promise<Pair<Version[]>>,
): Promise<string[]> {
  if (parser.adapter || (parser.command && !pythonCommand.test(parser.command))) return [];
  const installs = Boolean(parser.install || parser.build) || makesVirtualenv(parser);
  const lists = changedFiles(builds.baseline, builds.candidate)
    // A list in a subfolder is most often some tool's own.
    .filter(({ path }) => listName.test(posix.basename(path)) && (!installs || /^(\.\.\/)*[^/]+$/.test(path)))
    .map(({ path, before, after }) => ({ path, baseline: listIn(path, before), candidate: listIn(path, after) }))
    .filter(({ baseline, candidate }) => baseline?.replace(/\s/g, "") !== candidate?.replace(/\s/g, ""));
  if (lists.length === 0) return [];

  const found = await installed();
  const unread = lists.filter((list) => {
    const isNamed = sides.every((side) => !list[side] || namesList(builds[side], parser, list.path));
    // A script of the user's own may read it, and then the two builds' packages differ.
    if (!isNamed && isDeepStrictEqual(found.baseline, found.candidate)) return true;
    return contradicts(found, { baseline: pinsIn(list.baseline), candidate: pinsIn(list.candidate) });
  });
  return unread.map(({ path }) => path);
}

/** The packages in the folders that a build's pages imported from. */
export function installedVersions({ root }: Build, { used, inputs }: Trace): Version[] {
  const paths = Object.entries({ ...used, ...inputs }).flatMap(([path, stamp]) => (stamp === "absent" ? [] : path));
  const folders = new Set(
    paths.flatMap((path) => /^.*-packages(?=\/[^/])/.exec(path) ?? []).map((folder) => resolve(root, folder)),
  );
  const names = [...folders].flatMap((folder) => readdirSync(folder)).sort();
  return names.flatMap((name) => {
    const [, project, version] = /^([^-]+)-([^-]+?)(-py[\d.]+)?\.(dist|egg)-info$/.exec(name) ?? [];
    return project && version ? [normalised(project, version)] : [];
  });
}

function namesList(build: Build, parser: ParserSettings, path: string): boolean {
  const textOf = (folder: string, file: string) => {
    const name = relative(build.root, join(build.top, folder, file));
    return Object.hasOwn(build.files, name) ? readFileSync(join(build.root, name), "utf8") : undefined;
  };
  const folders = foldersUpFrom(relative(build.top, build.root));
  const install = makesVirtualenv(parser) ? packageListIn(folders, textOf)?.command : parser.install;
  const commands = [install, parser.build, parser.command].join("\n");
  const name = posix.basename(path);
  return packageLists.find(({ file }) => file === name)?.readBy.test(commands) ?? commands.includes(name);
}

/** Whether a build got another version than its own list names, of a package on which the lists differ. */
function contradicts(found: Pair<Version[]>, pins: Pair<Map<string, Version[]>>): boolean {
  return sides.some((side) =>
    found[side].some(([name, version]) => {
      const hasChanged = !isDeepStrictEqual(pins.baseline.get(name), pins.candidate.get(name));
      return hasChanged && pins[side].get(name)?.every(([, pinned]) => pinned !== version);
    }),
  );
}

/** The part of a file that says which packages the parser gets. Undefined where it says nothing. */
function listIn(path: string, content: Buffer | undefined): string | undefined {
  const text = String(content ?? "").replace(/^\ufeff|\r/g, "");
  if (path.endsWith("Pipfile.lock")) return pipenvPackages(text) || undefined;
  const plain = text.replace(comment, "");
  return (/(\.toml|Pipfile)$/.test(path) ? plain.match(inManifest)?.join() : plain.trim()) || undefined;
}

/** The Python that it asks for, then lines as in a requirements.txt. The tools under `develop` are left out. */
function pipenvPackages(text: string): string {
  try {
    const { _meta: about, default: packages } = JSON.parse(text);
    const entries: [string, { version?: string }][] = Object.entries(packages);
    const lines = entries.map(([name, entry]) => name + (entry.version ?? ` @ ${JSON.stringify(entry)}`));
    return [JSON.stringify(about?.requires), ...lines].join("\n");
  } catch {
    return text;
  }
}

function pinsIn(list = ""): Map<string, Version[]> {
  const pins = [...list.matchAll(pin)].map((found) =>
    normalised(found[1] ?? found[3] ?? "", found[2] ?? found[4] ?? ""),
  );
  return groupBy(pins, ([name]) => name);
}

/** As PEP 503 and PEP 440 compare them, for the spellings that occur. */
function normalised(name: string, version: string): Version {
  const plain = version
    .toLowerCase()
    .replace(/\+.*|[-_]/g, "")
    .replace(/\b0+(?=\d)/g, "");
  return [name.toLowerCase().replace(/[-_.]+/g, "-"), plain.replace(/(\.0)+$/, "")];
}
