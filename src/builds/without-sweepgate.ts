import { lstatSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Packages } from "./packages.ts";

/**
 * Hides Sweepgate from the development dependencies of the copy at `top` while npm installs. No parser needs it, it is
 * often larger than all the rest, and it may be a tarball outside the repository. npm drops what only the lockfile
 * names; pnpm and Yarn would call the lockfile out of step.
 */
export async function withoutSweepgate(packages: Packages, top: string, install: () => Promise<void>): Promise<void> {
  const pathOf = (folder: string) => join(top, folder, "package.json");
  const listing = packages.folders.filter(
    (folder) => "sweepgate" in Object(packages.json(folder).devDependencies) && lstatSync(pathOf(folder)).isFile(),
  );
  for (const folder of listing) {
    const json = packages.json(folder);
    const { sweepgate: _, ...devDependencies } = Object(json.devDependencies);
    writeFileSync(pathOf(folder), JSON.stringify({ ...json, devDependencies }));
  }
  await install();
  for (const folder of listing) writeFileSync(pathOf(folder), packages.text(folder, "package.json"));
}
