import { dirname, join, resolve } from "node:path";
import { hasBuild, unpackBuild } from "../../builds/archive.ts";
import type { BuildContext } from "../../builds/context.ts";
import { checkoutBuild, prepareBuild } from "../../builds/prepare.ts";
import { hasWorkingTree } from "../../builds/repository.ts";
import { defaultCandidate, resolveBuild } from "../../builds/resolve.ts";
import { shieldOf } from "../../builds/shield.ts";
import type { Config } from "../../config/config.ts";
import type { ConfigPlace } from "../../config/read-values.ts";
import type { Build, BuildRef } from "../../core/model/build.ts";
import { withoutSecrets } from "../../core/model/environment.ts";
import { UserError } from "../../core/model/errors.ts";
import type { ProcessOptions } from "../../runner/parser-process.ts";
import { adapterFiles } from "../../runner/setup.ts";
import { currentRelease, listReleases } from "../../store/decisions.ts";
import type { Context } from "../context.ts";

/** A check for drift asks for a build's context several times a source, so it must not walk all sources each time. */
const pageFiles = new WeakMap<Config, string[]>();

export function buildContext({ config, environment }: Omit<Context, "store">): BuildContext {
  const pages = pageFiles.get(config) ?? pageFilesOf(config);
  pageFiles.set(config, pages);
  const golden = [config.golden.file, join(dirname(config.golden.file), "pages")];
  const notParser = [config.file, config.sourcesModule ?? [], adapterFiles(config.parser), golden, pages].flat();
  return {
    parser: config.parser,
    store: config.store,
    environment,
    variables: config.variables,
    notParser,
    adapterFiles: adapterFiles(config.parser),
  };
}

function pageFilesOf({ sources, folder }: Config): string[] {
  return sources.flatMap(({ files, responses }) => [
    ...files.map(({ path }) => resolve(folder, path)),
    ...responses.flatMap(({ file }) => file ?? []),
  ]);
}

/** How this machine runs a build's code. */
export function processOptions(context: Omit<Context, "store">): Pick<ProcessOptions, "environment" | "shield"> {
  return { environment: context.environment, shield: shieldOf(buildContext(context)) };
}

/** How this machine runs a build's sources module. */
export function moduleOptions(context: Context): Pick<ConfigPlace, "environment" | "namedVariables" | "shield"> {
  const { environment, shield } = processOptions(context);
  return { environment: withoutSecrets(environment), namedVariables: context.config.parser.namedVariables, shield };
}

/** Pins a build spec to content. Without one, the working tree. */
export async function resolveSpec(context: Context, spec?: string): Promise<BuildRef> {
  if (spec !== "promoted") return resolveBuild(spec ?? defaultCandidate(buildContext(context)), buildContext(context));
  const release = currentRelease(context.store);
  if (release) return { ...release.build, spec };
  throw new UserError("No build is promoted yet. Name a revision, or promote a passed sweep with `sweepgate promote`.");
}

/** The build that a command runs unless it names one: the working tree or, on a server, the build in service. */
export function resolveSpecOrDefault(context: Context, spec: string | undefined): Promise<BuildRef> {
  if (spec !== undefined || hasWorkingTree(buildContext(context))) return resolveSpec(context, spec);
  return resolveSpec(context, currentRelease(context.store) ? "promoted" : "HEAD");
}

/** The promoted build or, until there is one, the working tree or the head of the parser's repository. */
export function buildInService(context: Context): Promise<BuildRef> {
  return resolveSpecOrDefault(context, currentRelease(context.store) && "promoted");
}

/** The build's files, not installed. */
export async function buildFiles(context: Context, ref: BuildRef): Promise<Build> {
  await restore(context, ref);
  return checkoutBuild(ref, buildContext(context));
}

/** The build, installed and built. Throws BuildError when it cannot be. */
export async function readyBuild(context: Context, ref: BuildRef): Promise<Build> {
  await restore(context, ref);
  return prepareBuild(ref, buildContext(context));
}

/** A promoted build outlives the folder or branch that it came from, and the cache: the store holds its files. */
async function restore(context: Context, ref: BuildRef): Promise<void> {
  if (hasBuild(ref, buildContext(context))) return;
  const archive = listReleases(context.store).find(({ build, archive }) => archive && build.id === ref.id)?.archive;
  if (archive) await unpackBuild(ref, await context.store.blobs.get(archive), buildContext(context));
}
