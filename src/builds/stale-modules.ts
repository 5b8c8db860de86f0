import { join, posix } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import { parsePackageJson } from "../core/model/package-json.ts";
import { foldersUpFrom } from "../system/paths.ts";
import { type PackageProject, type Packages, readIfFile } from "./packages.ts";

type LockedPackages = Record<string, { version?: string } | undefined>;

/**
 * Whether a working tree has other versions installed than its files ask for, as after a pull with no install.
 * Running those would pass an upgrade that never ran.
 */
export function hasStaleModules(packages: Packages, project: PackageProject, top: string): boolean {
  const lock = project.lockfile ? packages.text(project.folder, project.lockfile) : "";
  const isNpmLock = project.manager === "npm" && lock !== "";
  if (isNpmLock && differsFromNpmLock(lock, join(top, project.folder))) return true;

  return foldersUpFrom(packages.checkout.subfolder).some((folder) => {
    const { dependencies, devDependencies } = packages.json(folder);
    return Object.entries({ ...Object(devDependencies), ...Object(dependencies) }).some(([name, range]) => {
      // Workspace, file and git dependencies have no range to check.
      const version = validRange(String(range)) && installedVersion(name, folder, top);
      if (!version) return false;
      const isLocked =
        isNpmLock || lock === "" || project.lockfile === "bun.lockb" || namesVersion(lock, name, version);
      return !isLocked || !satisfies(version, String(range), { includePrerelease: true });
    });
  });
}

function installedVersion(name: string, folder: string, top: string): string | undefined {
  const manifests = foldersUpFrom(folder).map((owner) =>
    join(top, posix.join(owner, "node_modules", name, "package.json")),
  );
  const { version } = parsePackageJson(manifests.map(readIfFile).find(Boolean) ?? "");
  return typeof version === "string" ? version : undefined;
}

/** npm lists what it installed in the lockfile's own format, so indirect dependencies can be checked too. */
function differsFromNpmLock(lock: string, folder: string): boolean {
  const listed = (text: string): LockedPackages => Object(parsePackageJson(text).packages);
  const [wanted, installed] = [listed(lock), listed(readIfFile(join(folder, "node_modules/.package-lock.json")))];
  return Object.entries(installed).some(
    ([path, one]) => path.includes("node_modules/") && wanted[path] && wanted[path].version !== one?.version,
  );
}

/** pnpm, Bun and later Yarns write `name@1.2.3`. Yarn 1 writes the version on the line after the name. */
function namesVersion(lock: string, name: string, version: string): boolean {
  const entries = lock.split(/\r?\n(?=\S)/).filter((entry) => entry.includes(`${name}@`));
  const spellings = [`${name}@${version}`, `${name}@npm:${version}`, `version "${version}"`, `${name}@workspace:`];
  // A workspace member has no entry at all.
  return entries.length === 0 || entries.some((entry) => spellings.some((spelling) => entry.includes(spelling)));
}
