import type { Hits, Point } from "../core/model/coverage.ts";
import type { DescribedNode } from "../core/model/description.ts";
import type { Environment } from "../core/model/environment.ts";
import type { Json, JsonObject } from "../core/model/json.ts";
import type { HiddenTypes } from "../core/model/outcome.ts";
import type { Program } from "../core/model/source.ts";
import type { Instant } from "../core/model/time.ts";
import type { Output } from "../core/programs/outputs.ts";

// The JSON Lines that we speak with a parser's process, be it our own child or a `parser.command`.
// docs/reference/protocol.md describes them. Bodies in them are in base64.

export const limits = { depth: 200, records: 1_000_000, values: 5_000_000, megabytes: 64 };

/** The global through which instrumented code counts. Short, since each use must fit where a longer counter stood. */
export const countersName = "_$g";

/** No such file exists. It would lie in the build, so what it imports is resolved from there. */
export const importerName = "[build.import].mjs";

/** Among the variables that were read, this says that their names were listed. */
export const allVariables = "*";

/** Texts that stand in for files of the build, by their names in it. */
export type NewTexts = Record<string, string>;

export interface Start {
  type: "start";
  now: Instant;
  timezone: string;
  root: string;
  /** Only for a command. `instrument` asks it to count what runs in these files. */
  top?: string;
  files?: string[];
  instrument?: boolean;
  /** Only for our own child. */
  node?: NodeSetup;
  newTexts?: NewTexts;
}

/** Asks a process to forget all that has run in it, and to set the adapter up again. It answers as to `start`. */
export interface Reset {
  type: "reset";
  now: Instant;
  /** Only for our own child: the same source goes on, so its packages may stay loaded. */
  keepPackages?: boolean;
  newTexts?: NewTexts;
}

export interface NodeSetup {
  adapter: string;
  root: string;
  top: string;
  /** The package that an `npm:` build stands for. */
  packageName: string | null;
  files: string[];
  code: string[];
  instrument: boolean;
}

interface PageFacts {
  type: "page";
  source: string;
  url: string;
  status: number;
  headers: Record<string, string>;
  params: JsonObject;
  now: Instant;
  timezone: string;
  seed: number;
}

/** For our own child, which reads `size` bytes from a pipe of their own. */
export type NodePage = PageFacts & { encoding: string | null; size: number };
/** Our Python module reads `size` bytes after the line. */
type CommandPage = PageFacts & ({ text: string; bytes: string } | { text?: string; size: number });

/** `order` is the answer's place in the recording. */
export type ResponseMessage =
  { status: number; headers: Record<string, string>; body: string; order?: number } | { error: string };

export type ToNode = Start | Reset | NodePage | ({ type: "response"; id: number } & ResponseMessage);
/** Asks a command about a file, in a process that gets no `start`. */
export interface Describe {
  type: "tree";
  path: string;
  bytes: string;
}

/** Has our supervisor run a program once. */
export interface RunProgram {
  type: "run";
  program: Program;
  /** All the variables that it gets, but for those that lead it to the supervisor. */
  env: Environment;
  build: Omit<NodeSetup, "adapter" | "packageName">;
  /** An empty folder, for the copy of the build and the home. */
  scratch: string;
  /** The folder of our Python package. */
  python: string;
  /** Left out while it is recorded, when the clock and the waits are real. */
  replay?: { now: Instant; seed: number };
  /** Those of this machine's ports that are not the program's own. Left out, all that are not ephemeral. */
  foreignPorts?: number[];
  /** In a namespace, the ports to answer on for a client that heeds no proxy. */
  ownPorts: number[];
}

export interface Ran {
  type: "ran";
  /** How it ended, unless well: "exited with code 1". */
  fault?: { cause: "threw" | "timedOut" | "invalid"; message: string };
  outputs: Output[];
  /** The end of its stdout and stderr. */
  prints: string;
  /** Some Node or Python process took our hooks. */
  isHooked: boolean;
}

export type ToChild = ToNode | CommandPage | Describe | RunProgram;

/** What a process has newly learnt about itself. Paths are absolute. */
export interface Observations {
  /** Who imported what. The importer is null when it is not known. */
  imports?: [from: string | null, to: string][];
  /** Files that were read or looked for. A folder that was listed ends in a slash. */
  files?: string[];
  /** The same, each with the file whose code did so. */
  reads?: [by: string | null, path: string][];
  /** Modules that were sought by name, which a new file of the build could answer to. */
  names?: string[];
  variables?: string[];
  globals?: string[];
  /** What it started whose reads cannot be seen, such as "a subprocess". */
  incomplete?: string;
  /** By the path in `Build.files`. */
  points?: Record<string, Point[]>;
  atImport?: Hits;
  notMeasured?: string;
}

export interface ThrownError {
  message: string;
  /** Innermost first. */
  frames?: [file: string, line: number][];
}

export interface Ready {
  type: "ready";
  pinned?: string[];
  measures?: string[];
  /** It takes `reset`. Otherwise each source gets a process of its own. */
  resets?: boolean;
  /** It reports all that it loads, reads or looks for. Otherwise its outcomes hold for this one build. */
  reportsReads?: boolean;
}

export type TaskResult =
  | Ready
  | Ran
  | { type: "records"; records: Json[]; lone?: boolean; unreadable?: string; types?: HiddenTypes[] }
  | { type: "unsupported" }
  | { type: "tree"; statements: DescribedNode[] }
  | ({ type: "error"; invalid?: boolean } & ThrownError);

/** The one reply to any message but a response. */
export type Reply = TaskResult & {
  observed?: Observations;
  /** How often the clock was read, by any name for the place. */
  clockReads?: Record<string, number>;
  /** The parser has the time in a way that `clockReads` does not show, such as `page.now`. */
  knowsTime?: boolean;
  /** False when the parser got neither the page's text nor its bytes. */
  tookPage?: boolean;
  staged?: { now: Instant; timezone: string };
  hits?: Hits;
  request?: Json;
  /** Connections that were tried and that carried no HTTP request, as URLs. */
  blocked?: string[];
};

export interface RequestMessage {
  type: "request";
  id: number;
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string | null;
  /** The parser can do without an answer, so the page is compared even if it gets none. */
  optional?: boolean;
  /** False when it is not to be fetched while requests are recorded. */
  record?: boolean;
  /** Only from our supervisor: a browser sent it. */
  isBrowser?: boolean;
}

/** `booted`: our own child has come up, so that whatever goes wrong from here on is the build's doing. */
export type FromChild = Reply | RequestMessage | { type: "booted" };
