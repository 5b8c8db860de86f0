import { lstatSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { UserError } from "../core/model/errors.ts";
import { idOf } from "../core/model/hash.ts";
import { dependenciesOf } from "../core/model/package-json.ts";
import { makesVirtualenv } from "../core/model/python.ts";
import { isUnder } from "../system/paths.ts";
import { run } from "../system/program.ts";
import { ensureEntry } from "./cache.ts";
import { runStep, type Step } from "./command.ts";
import type { BuildContext } from "./context.ts";
import { commandEnvironment } from "./environment.ts";
import { cloneModules, modulesFolders } from "./node-modules.ts";
import type { Manager, PackageProject, Packages } from "./packages.ts";
import { linkVirtualenv, pythonInstall, sharedVirtualenv, virtualenvSettings } from "./virtualenv.ts";

/** Development dependencies are asked for by name: a build step needs them, also where NODE_ENV is production. */
const commands: Record<Manager, { locked: string; unlocked: string }> = {
  npm: {
    locked: "npm ci --ignore-scripts --include=dev --no-audit --no-fund",
    unlocked: "npm install --ignore-scripts --include=dev --no-audit --no-fund --no-package-lock",
  },
  pnpm: {
    locked: "pnpm install --ignore-scripts --prod=false --frozen-lockfile",
    unlocked: "pnpm install --ignore-scripts --prod=false --no-frozen-lockfile",
  },
  yarn: {
    locked: "yarn install --ignore-scripts --production=false --non-interactive --frozen-lockfile",
    unlocked: "yarn install --ignore-scripts --production=false --non-interactive",
  },
  berry: {
    locked: "yarn install --mode=skip-build --immutable",
    unlocked: "yarn install --mode=skip-build --no-immutable",
  },
  bun: { locked: "bun install --ignore-scripts --frozen-lockfile", unlocked: "bun install --ignore-scripts" },
};

/** A parser is loaded by plain Node, which cannot read Yarn's Plug'n'Play. */
export const managerSettings = { YARN_NODE_LINKER: "node-modules", npm_config_update_notifier: "false" };

const installInputs =
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|\.pnpmfile\.[cm]js|bunfig\.toml|[^/]+\.patch|\.yarn\/(releases|plugins)\/.*)$/;
const installScripts = ["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];

/** Installs the dependencies of the copy at `top`, or takes them from an equal install. */
export async function install(packages: Packages, top: string, spec: string, context: BuildContext): Promise<void> {
  const isPython = makesVirtualenv(context.parser);
  const project = isPython ? undefined : await packages.project();
  const chosen = isPython ? pythonInstall(packages) : chooseCommand(packages, project, context);
  if (!chosen) return;
  const inVirtualenv = context.parser.command?.includes(".venv/");
  const environment = { ...managerSettings, ...(inVirtualenv && virtualenvSettings) };
  const step: Step = { name: "install", ...chosen, spec, top, environment };
  async function installHere(): Promise<void> {
    if (project && context.parser.install === undefined) await checkYarn(project, top, spec, context);
    const isPlainNpm = project?.manager === "npm" && /^npm (ci|i|install)\b[^&;|]*$/.test(String(step.command));
    await (isPlainNpm ? withoutSweepgate(packages, top, () => runStep(step, context)) : runStep(step, context));
    if (isPython) linkVirtualenv(packages, top);
  }
  const virtualenv = await sharedVirtualenv(packages, chosen.command, top, context);
  const key = virtualenv
    ? idOf(machine(), virtualenv.inputs).slice(0, 24)
    : project && onlyInstalls(chosen.command, packages) && installKey(packages, project, chosen);
  if (!key) return installHere();

  const files = context.parser.build ? "copy" : "link";
  let ranHere = false;
  const entry = await ensureEntry("installs", key, context, async (entry) => {
    ranHere = true;
    await installHere();
    const folders = virtualenv ? [virtualenv.folder] : modulesFolders(packages, top);
    await cloneModules(folders, { from: top, to: join(entry, "files"), files });
    writeFileSync(join(entry, "folders.json"), JSON.stringify(folders));
  });
  if (ranHere) return;
  const folders = JSON.parse(readFileSync(join(entry, "folders.json"), "utf8"));
  await cloneModules(folders, { from: join(entry, "files"), to: top, files });
}

/** Yarn 1 accepts a later Yarn's options and lockfile, ignores both, and runs the install scripts. */
async function checkYarn(
  { manager, folder }: PackageProject,
  top: string,
  spec: string,
  context: BuildContext,
): Promise<void> {
  if (manager !== "yarn" && manager !== "berry") return;
  const { code, stdout } = await run("yarn --version", join(top, folder), commandEnvironment(context));
  if (code !== 0 || stdout.startsWith("1.") === (manager === "yarn")) return;
  throw new UserError(
    `${spec} needs Yarn ${manager === "yarn" ? "1" : "2 or later"}, and this machine has ${stdout.trim()}.\n` +
      "Install that Yarn, or run `corepack enable` and name it under packageManager in package.json.",
  );
}

function chooseCommand(packages: Packages, project: PackageProject | undefined, { parser }: BuildContext) {
  if (parser.install !== undefined) {
    return parser.install ? { command: parser.install, folder: packages.checkout.subfolder } : undefined;
  }
  if (!project) return undefined;
  const committed = posix.join(project.folder, "node_modules");
  if (packages.checkout.files.some(({ path }) => path.startsWith(`${committed}/`))) return undefined;
  return { command: commands[project.manager][project.lockfile ? "locked" : "unlocked"], folder: project.folder };
}

/** Any other command may read or write the build's own files, so its result cannot serve another build. */
function onlyInstalls(command: string, packages: Packages): boolean {
  if (!/^((corepack )?(npm|pnpm|yarn|bun) (ci|install|i)|yarn)( +-[\w=.:/@-]+)*$/.test(command)) return false;
  if (/ --(ignore-scripts|mode=skip-build)( |$)/.test(command)) return true;
  return packages.folders.every((folder) =>
    installScripts.every((name) => !Object(packages.json(folder).scripts)[name]),
  );
}

/** Covers all that an install reads. Some managers copy a `file:` dependency, so its files count too. */
function installKey(packages: Packages, project: PackageProject, chosen: { command: string; folder: string }): string {
  const lock = project.lockfile ? packages.text(project.folder, project.lockfile).replaceAll("\r\n", "\n") : "";
  const local = localPaths(lock, project.folder);
  const manifests = packages.folders.map((folder) => {
    const json = packages.json(folder);
    local.push(...localPaths(JSON.stringify(dependenciesOf(json)), folder));
    // A member's version decides whether others link to it.
    return [folder, json.name, json.bin, folder === project.folder ? null : json.version, dependenciesOf(json)];
  });
  const localOnce = [...new Set(local)];
  const inputs = packages.checkout.files
    .filter(
      ({ path }) =>
        installInputs.test(path) || path.endsWith("bun.lockb") || localOnce.some((folder) => isUnder(path, folder)),
    )
    .map(({ path, mode, hash }) => `${path} ${mode} ${hash}`);
  return idOf(chosen, machine(), lock, manifests, inputs.sort()).slice(0, 24);
}

function localPaths(text: string, folder: string): string[] {
  const named = [...text.matchAll(/(?<=")(?:file:|(?=\.\.?\/))([^"#\n]+)|file:([^\s"'#:,()}]+)/g)];
  return named.map(([, quoted, bare]) => posix.join("/", folder, quoted ?? bare ?? "").replace(/^\/|\/$/g, ""));
}

/** Installed packages may hold binaries for one platform and one version of Node. */
export function machine(): string {
  return `${process.platform} ${process.arch} ${process.versions.modules}`;
}

/**
 * Hides Sweepgate from the development dependencies of the copy at `top` while npm installs. No parser needs it, it is
 * often larger than all the rest, and it may be a tarball outside the repository. npm drops what only the lockfile
 * names; pnpm and Yarn would call the lockfile out of step.
 */
async function withoutSweepgate(packages: Packages, top: string, install: () => Promise<void>): Promise<void> {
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
