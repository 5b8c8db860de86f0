import { existsSync, readFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { hasUncommittedEdits } from "../../builds/baseline.ts";
import type { SetUp } from "../../config/set-up.ts";
import { readLeniently, readSetUp } from "../../config/set-up.ts";
import type { YamlFile } from "../../config/yaml-file.ts";
import { openYaml } from "../../config/yaml-file.ts";
import type { Build, BuildRef, ParserSettings } from "../../core/model/build.ts";
import { ownEntry } from "../../core/model/collections.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Plan } from "../../core/model/plan.ts";
import type { Pair } from "../../core/model/side.ts";
import { sides } from "../../core/model/side.ts";
import { entryText } from "../../core/proof/not-swept.ts";
import { adapterFiles, settingsFor } from "../../runner/setup.ts";
import { isInside, pathFrom, realPath } from "../../system/paths.ts";
import { allEnded } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { buildContext, buildFiles, moduleOptions, readyBuild } from "../parsing/builds.ts";
import { onBothSides } from "./both-sides.ts";

/** The config as one build has it. */
export interface BuildSetUp {
  /** The context with that build's sources and `compare` rules. */
  context: Context;
  files: Build;
  /** It comes from a config that is not the build's own, and may list fixtures that the build does not have yet. */
  isBorrowed: boolean;
}

/**
 * Where the config is in the parser's repository, each build brings its own. A commit from before that borrows the
 * configured file, and reads it in its own folder, where its own fixtures are.
 */
export async function setUpsOf(context: Context, builds: Pair<BuildRef>): Promise<Pair<BuildSetUp>> {
  const files = await onBothSides((side) => buildFiles(context, builds[side]));
  const name = nameInBuild(context, context.config.file);
  const [before, after] = sides.map((side) => (name !== undefined ? ownEntry(files[side].files, name) : undefined));
  // An edit that is not committed yet is meant for this sweep, unless the change is itself about the config.
  const isOverridden =
    name !== undefined &&
    before === after &&
    before !== undefined &&
    context.config.commit === undefined &&
    !isWorkingTree(context, builds.candidate) &&
    (await hasUncommittedEdits(context.config.file, buildContext(context)));
  const [baseline, candidate] = await allEnded([
    baselineSetUp(context, files.baseline, before !== undefined && !isOverridden),
    setUpOf(context, files.candidate, after !== undefined && !isOverridden),
  ]);
  // With no config of its own, the baseline has no rules but the candidate's.
  if (baseline.isBorrowed)
    baseline.context = withSetUp(baseline.context, { compare: candidate.context.config.compare });
  return { baseline, candidate };
}

async function setUpOf(context: Context, files: Build, isOwn: boolean): Promise<BuildSetUp> {
  const { config } = context;
  if (isWorkingTree(context, files.ref)) return { context, files, isBorrowed: false };
  const name = nameInBuild(context, config.file);
  const folder = name === undefined ? undefined : dirname(join(files.root, name));
  const isInBuild = folder !== undefined && isInside(files.top, folder) && existsSync(folder);
  if (!isInBuild || !(isOwn || files.ref.origin.kind === "git")) return { context, files, isBorrowed: true };

  const locate = async (path: string) => {
    if (!existsSync(resolve(folder, path))) return resolve(config.folder, path);
    // It may import the build's packages. Whether a build that cannot be installed stops the sweep is decided later.
    const { root } = await readyBuild(context, files.ref).catch(() => files);
    return resolve(root, relative(files.root, folder), path);
  };
  const yaml = isOwn ? ownConfig(context, files) : openYaml(config.file);
  const setUp = await readSetUp(yaml, { folder, locate, ...moduleOptions(context) });
  // A response's file may be kept out of git.
  for (const response of setUp.sources.flatMap(({ responses }) => responses)) {
    if (response.file && !existsSync(response.file))
      response.file = resolve(config.folder, relative(folder, response.file));
  }
  const variables = { ...config.variables, ...setUp.variables };
  return { context: withSetUp(context, { ...setUp, variables }), files, isBorrowed: !isOwn };
}

/** No one can mend an old commit, so a fault in its config must not stop every later sweep. */
async function baselineSetUp(context: Context, files: Build, isOwn: boolean): Promise<BuildSetUp> {
  try {
    return await setUpOf(context, files, isOwn);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const compare = isOwn ? lenientConfig(context, files).compare : undefined;
    return { context: compare ? withSetUp(context, { compare }) : context, files, isBorrowed: !compare };
  }
}

/** Each build with the adapter that calls it: its own, wherever its config puts that, or else the candidate's. */
export function withAdapters(context: Context, { baseline, candidate }: Pair<BuildSetUp>): Pair<BuildRef> {
  const own = ({ files, isBorrowed }: BuildSetUp): BuildRef => {
    const named = isBorrowed || !context.config.parser.adapter ? undefined : lenientConfig(context, files).adapter;
    const file = named && nameInBuild(context, resolve(context.config.folder, named));
    const configFolder = nameInBuild(context, context.config.folder) ?? "";
    return file && Object.hasOwn(files.files, file) ? { ...files.ref, adapter: { file, configFolder } } : files.ref;
  };
  const builds = { baseline: own(baseline), candidate: own(candidate) };
  if (builds.baseline.adapter || !builds.candidate.adapter) return builds;

  // Where the configured file is the same, that serves: its own imports can be found from there.
  const lent = settingsFor({ ...candidate.files, ref: builds.candidate }, context.config.parser);
  const textsOf = (parser: ParserSettings) => adapterFiles(parser).map((file) => readFileSync(file, "utf8"));
  if (isDeepStrictEqual(textsOf(lent), textsOf(context.config.parser))) return builds;
  return {
    ...builds,
    baseline: { ...builds.baseline, adapter: { file: lent.adapter, configFolder: lent.configFolder } },
  };
}

/** The candidate's `parser.notSwept`, and what it adds to the baseline's. A baseline with no config of its own lacks none. */
export function notSweptOf(
  context: Context,
  { baseline, candidate }: Pair<BuildSetUp>,
): Pick<Plan, "notSwept" | "newlyNotSwept"> {
  const listedIn = ({ files, isBorrowed }: BuildSetUp) =>
    isBorrowed || isWorkingTree(context, files.ref)
      ? context.config.parser.notSwept
      : (lenientConfig(context, files).notSwept ?? []);
  const notSwept = listedIn(candidate);
  const known = new Set((baseline.isBorrowed ? notSwept : listedIn(baseline)).map(entryText));
  return { notSwept, newlyNotSwept: notSwept.filter((entry) => !known.has(entryText(entry))) };
}

function ownConfig(context: Context, { root, ref }: Build): YamlFile {
  const name = nameInBuild(context, context.config.file) ?? "";
  return openYaml(join(root, name), `${name} of ${ref.spec}`);
}

function lenientConfig(context: Context, files: Build): ReturnType<typeof readLeniently> {
  try {
    return readLeniently(ownConfig(context, files));
  } catch (error) {
    if (error instanceof UserError) return {};
    throw error;
  }
}

/** A path of the working tree as a build names it. Undefined where the repository is a URL. */
function nameInBuild({ config: { parser } }: Context, path: string): string | undefined {
  return isAbsolute(parser.repo) ? pathFrom(realPath(parser.repo), realPath(path)) : undefined;
}

function isWorkingTree({ config }: Context, { origin }: BuildRef): boolean {
  return origin.kind === "dir" && join(origin.path, origin.subfolder) === realPath(config.parser.repo);
}

function withSetUp(context: Context, setUp: Partial<SetUp>): Context {
  return { ...context, config: { ...context.config, ...setUp } };
}
