import type { NotSwept } from "../proof/not-swept.ts";
import { ownEntry, union } from "./collections.ts";
import type { Visibility } from "./environment.ts";

/** The `parser` section of the config. Paths are absolute. */
export interface ParserSettings extends Visibility {
  /** A folder or a git URL. */
  repo: string;
  /** Set where the config is read from a repository. Revisions come from there, and `repo` is only a copy of one. */
  url?: string;
  /** Exactly one of `adapter` and `command` is set. */
  adapter?: string;
  command?: string;
  /** The folder of sweepgate.yaml, where a command finds its adapter script. */
  configFolder: string;
  key: string[];
  install?: string;
  build?: string;
  include?: string[];
  notSwept: NotSwept[];
  /** Production starts afresh for each source, so sources are never run together. */
  isolated: boolean;
  timeoutMs: number;
  memoryMb: number;
}

/** A build spec pinned to content. Plain JSON: it is stored, and sent to workers. */
export interface BuildRef {
  /** As the user gave it. */
  spec: string;
  /** Equal exactly when the files are, whether they come from a commit or a folder. */
  id: string;
  /** Covers all that can affect an outcome (files, how they are installed and built), and so leaves out intents. */
  codeId: string;
  origin: BuildOrigin;
  /** The adapter that calls this build. Without one, the file that the config names does. */
  adapter?: AdapterPlace;
  /** For a baseline that nobody named: why it was chosen, as in "the merge base of HEAD and main". */
  why?: string;
}

/** Paths from the build's root. They are absolute where a build borrows the adapter of another. */
export interface AdapterPlace {
  /** Left out for a `parser.command`, which finds its script in `configFolder`. */
  file?: string;
  configFolder: string;
}

/** `subfolder` leads from the top of the files to the parser's own folder; it is "" when they are the same. */
export type BuildOrigin =
  /** `leftOut` names our own folders, such as the store, where the commit has files in them. */
  | { kind: "git"; commit: string; subfolder: string; leftOut?: string[] }
  /** `path` is the top. `modules` stamps the folder's own `node_modules`, which serve only while it holds. */
  | { kind: "dir"; path: string; subfolder: string; modules?: string }
  | { kind: "npm"; name: string; version: string };

/** A build that is ready to run on this machine. */
export interface Build {
  ref: BuildRef;
  /** The parser's folder: `build.root` in an adapter. */
  root: string;
  /** The top of the checkout, which holds `root` and any workspace packages. */
  top: string;
  /** Every source file's hash, by its path from `root` with forward slashes. A path may start with `../`. */
  files: Record<string, string>;
  /** The paths in `files` that are parser code (`parser.include`). Empty for an `npm:` build. */
  code: string[];
  /** The other paths in `files` that a parser might read or depend on: not docs, tests, intents or our own files. */
  data: string[];
  /** The rest, but for our own files. */
  others: string[];
}

/** JavaScript or TypeScript, the languages in which changed lines are traced. */
export function isScript(path: string): boolean {
  return /\.([cm]?[jt]s|[jt]sx)$/i.test(path);
}

export function differingFiles(one: Build, other: Build): string[] {
  const names = union(Object.keys(one.files), Object.keys(other.files));
  return names.filter((name) => ownEntry(one.files, name) !== ownEntry(other.files, name));
}
