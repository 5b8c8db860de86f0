import { dirname, join } from "node:path";
import { copyFolder } from "../../builds/folder-copy.ts";
import { listFolder } from "../../builds/folder-files.ts";
import { worktreeOf } from "../../builds/git.ts";
import { idOfManifest } from "../../builds/manifest.ts";
import type { BuildRef, ParserSettings } from "../../core/model/build.ts";
import { pathInside, realPath } from "../../system/paths.ts";
import type { Context } from "../context.ts";
import { buildContext } from "../parsing/builds.ts";

/** Where secrets usually are. If the adapter does read one of these, the daemon sees that and parses for itself. */
const keptHome = /(^|\/)\.(?!yarn)|\.(env|pem|key|log)$/i;

/** The files around the adapter, pinned as a build is. `top` is where they lie on the daemon's machine. */
export interface AdapterBundle {
  ref: BuildRef;
  top: string;
  /** As `parser.install`. */
  install?: string;
}

/** Copies the files around the adapter as they are now. The paths in `parser` have their links followed. */
export async function pinAdapterBundle(context: Context, parser: ParserSettings): Promise<AdapterBundle> {
  const { adapter, command, configFolder, repo, install } = parser;
  const builds = buildContext(context);
  const folder = adapter && pathInside(configFolder, adapter) === undefined ? dirname(adapter) : configFolder;
  const { files, ...listing } = await listFolder(folder, await worktreeOf(folder, builds), builds);
  const { top, subfolder } = listing;
  const config = realPath(context.config.file);
  const sent = files.filter(
    ({ path }) => join(top, path) === adapter || !(keptHome.test(path) || join(top, path) === config),
  );

  const id = idOfManifest(await copyFolder({ ...listing, files: sent }, builds));
  const ref: BuildRef = { spec: "the adapter's folder", id, codeId: id, origin: { kind: "dir", path: top, subfolder } };
  // A worker installs the adapter's packages for itself. A command's are in its build.
  return { ref, top, install: command ? "" : folder === repo ? install : undefined };
}
