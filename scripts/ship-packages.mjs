import { cpSync, readFileSync } from "node:fs";
import { relative } from "node:path";

/**
 * Each has an install script, or brings a package that has, and pnpm 11 and later refuse to pass over one. None needs
 * its script, so they ship in dist/node_modules. With `bundleDependencies`, `npm ci` would refuse a user's lockfile.
 */
export const shipped = ["@photostructure/sqlite", "tsx"];

/** Sources, types, maps, and binaries for Windows. */
const unneeded = /^(src|bin|scripts|prebuilds\/win32.*|.*\.(map|tsbuildinfo|d\.[cm]?ts|h))$/;

export const manifestOf = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));

/** Copies them with all that they need, but for what is optional or a dependency of our own. */
export function shipPackages() {
  const own = manifestOf(".").dependencies;
  const names = new Set(shipped);
  for (const name of names) {
    const folder = `node_modules/${name}`;
    cpSync(folder, `dist/${folder}`, { recursive: true, filter: (path) => !unneeded.test(relative(folder, path)) });
    for (const needed of Object.keys(manifestOf(folder).dependencies ?? {})) if (!(needed in own)) names.add(needed);
  }
}
