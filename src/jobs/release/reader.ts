import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { readKey, readSetUp } from "../../config/set-up.ts";
import { openYaml } from "../../config/yaml-file.ts";
import { type Approval, setAsideBy } from "../../core/intents/approval.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { ignoreUserError } from "../../core/model/errors.ts";
import type { Instant } from "../../core/model/time.ts";
import { pathFrom, realPath } from "../../system/paths.ts";
import type { Context } from "../context.ts";
import { buildFiles, moduleOptions, readyBuild } from "../parsing/builds.ts";
import { spentBy } from "../sweep/intents.ts";

/** A build as it reads pages in service: with the sources, `params`, key and `compare` rules of its own commit. */
export interface Reader {
  build: BuildRef;
  /** With that config. */
  context: Context;
  key: string[];
  /** For each source that was removed or redesigned, the instant before which its pages are not for this build. */
  setAside: Map<string, Instant>;
}

export interface ReaderOptions {
  /** Those that go out with it. */
  approvals?: readonly Approval[];
  /** The key that it was released with, for a build that holds no config. */
  key?: readonly string[];
}

export async function readerOf(context: Context, build: BuildRef, options: ReaderOptions = {}): Promise<Reader> {
  const { config } = context;
  // Nobody can mend an old commit, so a fault in its config must not stop a rollback.
  const own = await ownSetUp(context, build).catch(ignoreUserError);
  const { approvals } = await spentBy(context, build);
  return {
    build,
    context: { ...context, config: { ...config, ...own?.setUp } },
    key: [...([own?.key, options.key].find((key) => key?.length) ?? config.parser.key)],
    setAside: setAsideBy([...approvals, ...(options.approvals ?? [])]),
  };
}

/** Undefined where the config is kept apart from the parser. Unlike a sweep, this takes no edit from a working tree. */
async function ownSetUp(context: Context, build: BuildRef) {
  const { config } = context;
  if (!isAbsolute(config.parser.repo)) return undefined;
  const name = pathFrom(realPath(config.parser.repo), realPath(config.file));
  const { root, files } = await buildFiles(context, build);
  if (!Object.hasOwn(files, name)) return undefined;

  const folder = dirname(join(root, name));
  const besideConfig = (path: string) => resolve(config.folder, relative(folder, path));
  const locate = async (path: string) =>
    existsSync(resolve(folder, path))
      ? resolve((await readyBuild(context, build)).root, dirname(name), path)
      : resolve(config.folder, path);
  const yaml = openYaml(join(root, name));
  const setUp = await readSetUp(yaml, { folder, locate, ...moduleOptions(context) });
  for (const response of setUp.sources.flatMap(({ responses }) => responses)) {
    if (response.file && !existsSync(response.file)) response.file = besideConfig(response.file);
  }
  return { setUp: { ...setUp, variables: { ...config.variables, ...setUp.variables } }, key: readKey(yaml) };
}
