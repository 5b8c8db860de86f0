import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Build, ParserSettings } from "../core/model/build.ts";
import { UserError } from "../core/model/errors.ts";
import { realPath } from "../system/paths.ts";

export interface RunSetup {
  build: Build;
  parser: ParserSettings;
  instrument: boolean;
}

export function requireAdapterFiles(parser: ParserSettings): void {
  const missing = adapterFiles(parser).find((path) => !existsSync(path));
  if (!missing) return;
  const wayOut = parser.command ? "`parser.command`" : "`parser.adapter`, or write one with `sweepgate init`";
  throw new UserError(`There is no adapter at ${missing}. Correct ${wayOut}.`);
}

/** Loaders report paths with every link followed, so ours must be spelt that way too. */
export function withRealPaths({ build, parser: configured, instrument }: RunSetup): RunSetup {
  const parser = settingsFor(build, configured);
  return {
    build: { ...build, root: realpathSync(build.root), top: realpathSync(build.top) },
    parser: { ...parser, repo: realPath(parser.repo), adapter: parser.adapter && realPath(parser.adapter) },
    instrument,
  };
}

/** The adapter, or the files beside the config that a command names. */
export function adapterFiles({ adapter, command = "", configFolder }: ParserSettings): string[] {
  if (adapter) return [adapter];
  const words = (command.match(/(?:"[^"]*"|'[^']*'|[^\s;&|"'])+/g) ?? []).map((word) => word.replace(/["']/g, ""));
  return words.flatMap((word, index) => {
    const inConfigFolder = /^\$\{?SWEEPGATE_CONFIG_DIR\}?\/([^$*]+)$/.exec(word)?.[1];
    const isPythonAdapter = words[index - 2] === "-m" && words[index - 1] === "sweepgate" && !word.includes("$");
    return inConfigFolder || isPythonAdapter ? [resolve(configFolder, inConfigFolder ?? word)] : [];
  });
}

/** Two setups with one key can share processes. */
export function poolKey({ build, parser, instrument }: RunSetup): string {
  return JSON.stringify([build.ref.id, build.ref.codeId, build.root, parser, instrument]);
}

/** The installed package that an `npm:` build stands for. */
export function packageFolder({ ref, root }: Build): string | undefined {
  return ref.origin.kind === "npm" ? realPath(join(root, "node_modules", ref.origin.name)) : undefined;
}

/** The parser's settings with the adapter that calls this build. */
export function settingsFor({ root, ref: { adapter } }: Build, parser: ParserSettings): ParserSettings {
  if (!adapter) return parser;
  const configFolder = realPath(resolve(root, adapter.configFolder));
  return { ...parser, configFolder, adapter: adapter.file && resolve(root, adapter.file) };
}
