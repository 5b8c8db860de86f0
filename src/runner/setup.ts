import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Build, ParserSettings } from "../core/build.ts";
import { UserError } from "../core/errors.ts";

export interface RunSetup {
  build: Build;
  parser: ParserSettings & { configFolder?: string };
  instrument: boolean;
}

/** Loaders report paths with every link followed, so ours must be spelt that way too. */
export function withRealPaths({ build, parser, instrument }: RunSetup): RunSetup {
  if (parser.adapter && !existsSync(parser.adapter)) {
    throw new UserError(
      `The adapter ${parser.adapter} does not exist. Correct parser.adapter, or run \`sweepgate init\` to write one.`,
    );
  }
  return {
    build: { ...build, root: realpathSync(build.root), top: realpathSync(build.top) },
    parser: { ...parser, repo: realPath(parser.repo), adapter: parser.adapter && realPath(parser.adapter) },
    instrument,
  };
}

/** Two setups with one key can share processes. */
export function keyOf({ build, parser, instrument }: RunSetup): string {
  return JSON.stringify([build.ref.id, build.ref.codeId, build.root, parser, instrument]);
}

/** The installed package that an `npm:` build stands for. */
export function packageFolder({ ref, root }: Build): string | undefined {
  return ref.origin.kind === "npm" ? realPath(join(root, "node_modules", ref.origin.name)) : undefined;
}

export function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}
