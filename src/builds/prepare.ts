import { existsSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, posix } from "node:path";
import type { Build, BuildRef } from "../core/model/build.ts";
import { BuildError, UserError } from "../core/model/errors.ts";
import { idOf } from "../core/model/hash.ts";
import { makesVirtualenv } from "../core/model/python.ts";
import { realPath } from "../system/paths.ts";
import { cacheFolder, ensureEntry } from "./cache.ts";
import { type Checkout, checkoutKey, copyCheckout } from "./checkout.ts";
import { runStep } from "./command.ts";
import type { BuildContext } from "./context.ts";
import { install, machine, managerSettings } from "./install.ts";
import { reuseModules, stampOfModules } from "./node-modules.ts";
import { installNpm } from "./npm.ts";
import { Packages } from "./packages.ts";
import { dropLeastUsed } from "./prune.ts";
import { rolesOf } from "./roles.ts";
import { checkoutOf } from "./source.ts";

let lastRoles: { key: string; roles: ReturnType<typeof rolesOf> }[] = [];

/** A build's files, to read and not to run. */
export async function checkoutBuild(ref: BuildRef, context: BuildContext): Promise<Build> {
  const checkout = await checkoutOf(ref, context);
  return buildAt(checkout.top, checkout, ref, context);
}

/** A build that is installed, built and ready to run. */
export async function prepareBuild(ref: BuildRef, context: BuildContext): Promise<Build> {
  const { origin, spec } = ref;
  const { parser } = context;
  refuseCacheInProject(context);
  if (origin.kind === "npm") {
    return buildAt(await installNpm(ref, origin, context), { subfolder: "", files: [] }, ref, context);
  }
  const checkout = await checkoutOf(ref, context);
  if (!existsSync(join(checkout.top, checkout.subfolder))) {
    throw new BuildError(`${spec} has no folder ${checkout.subfolder}. Name a build that has, or correct parser.repo.`);
  }
  const packages = new Packages(checkout);
  const modulesFrom = await folderWithModules(ref, packages);
  const recipe = idOf(machine(), modulesFrom, parser.install, parser.build, !parser.adapter, makesVirtualenv(parser));

  const entry = await ensureEntry(
    "prepared",
    `${checkoutKey(ref.id)}-${recipe.slice(0, 12)}`,
    context,
    async (entry) => {
      const top = join(entry, "files");
      // Node's search for a package.json, and so for "type", ends here and not in some folder above the cache.
      writeFileSync(join(entry, "package.json"), "{}");
      await dropLeastUsed(context);
      await copyCheckout(checkout, top);
      // Another language's install makes something that node_modules cannot stand in for.
      if (!modulesFrom || (!parser.adapter && parser.install) || makesVirtualenv(parser))
        await install(packages, top, spec, context);
      else await reuseModules(packages, { from: modulesFrom.path, to: top, files: parser.build ? "copy" : "link" });
      if (!parser.build) return;
      const folder = checkout.subfolder;
      await runStep({ name: "build", command: parser.build, spec, top, folder, environment: managerSettings }, context);
    },
  );
  return buildAt(join(entry, "files"), checkout, ref, context);
}

/** The folder of a `dir:` build, if its own node_modules are as they were when it was pinned, and so can be reused. */
async function folderWithModules({ origin }: BuildRef, packages: Packages) {
  if (origin.kind !== "dir" || !origin.modules) return undefined;
  return origin.modules === (await stampOfModules(packages, origin.path)) ? origin : undefined;
}

function buildAt(top: string, source: Omit<Checkout, "top">, ref: BuildRef, context: BuildContext): Build {
  const { subfolder } = source;
  const fromRoot = (path: string) => (subfolder ? posix.relative(`/${subfolder}`, `/${path}`) : path);
  const files = Object.fromEntries(source.files.map(({ path, hash }) => [fromRoot(path), hash]));
  const paths = Object.keys(files).sort();
  // A sweep asks a dozen times, and most edits add no file.
  const key = idOf(paths, context.parser, context.notParser);
  const roles = lastRoles.find((known) => known.key === key)?.roles ?? rolesOf(paths, context);
  lastRoles = [{ key, roles }, ...lastRoles.filter((known) => known.key !== key).slice(0, 3)];
  return { ref, root: join(top, subfolder), top, files, ...roles };
}

/** Node looks for packages in every folder above a file, and would give an old commit today's dependencies. */
function refuseCacheInProject(context: BuildContext): void {
  const cache = cacheFolder(context);
  for (let folder = cache; folder !== dirname(folder) && folder !== homedir(); folder = dirname(folder)) {
    const isProject = folder === realPath(context.parser.repo) || existsSync(join(folder, ".git"));
    if (!isProject || !existsSync(join(folder, "node_modules"))) continue;
    throw new UserError(
      `The build cache ${cache} lies in the project ${folder}, whose node_modules every build would then see.\n` +
        "Set SWEEPGATE_CACHE to a folder outside it.",
    );
  }
}
