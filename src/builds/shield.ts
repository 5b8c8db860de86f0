import { mkdirSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { Environment } from "../core/model/environment.ts";
import type { Shield } from "../system/sandbox.ts";
import { cacheFolder } from "./cache.ts";
import type { BuildContext } from "./context.ts";

/** Where package managers keep their downloads: in a home, and by the variables that move them. */
const downloadFolders = [".cache", ".npm", ".local/share", ".yarn/berry", ".bun/install"];
const downloadVariable = /^(XDG_(CACHE|DATA)_HOME|COREPACK_HOME|npm_config_(cache|store_dir)|\w+_CACHE_(DIR|FOLDER))$/i;

/**
 * A build's code never reaches the store, or other builds. On a server it may be anybody's branch, and can write
 * nothing that the daemon would later read or run.
 */
export function shieldOf(context: Pick<BuildContext, "store" | "parser" | "environment">): Shield {
  const { store, parser, environment } = context;
  const [hidden, cache] = [[store], cacheFolder(context)];
  if (!parser.namedVariables) return { hidden, readOnly: [cache], writable: [] };
  const readOnly = ["/", cache, parser.repo, parser.configFolder].filter((path) => isAbsolute(path));
  return { hidden, readOnly, writable: [tmpdir(), "/tmp", ...downloadsOf(environment)] };
}

function downloadsOf(environment: Environment): string[] {
  const named = Object.entries(environment).flatMap(([name, path]) =>
    path && downloadVariable.test(name) ? path : [],
  );
  return [...downloadFolders.map((name) => join(environment.HOME ?? homedir(), name)), ...named].filter((folder) => {
    try {
      // The build could not make it.
      mkdirSync(folder, { recursive: true });
      return true;
    } catch {
      return false;
    }
  });
}
