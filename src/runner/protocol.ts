import type { Hits, Point } from "../core/model/coverage.ts";
import type { DescribedNode, DescribedPiece } from "../core/model/description.ts";
import type { Json, JsonObject } from "../core/model/json.ts";
import type { HiddenTypes } from "../core/model/outcome.ts";
import type { Instant } from "../core/model/time.ts";

// The JSON Lines that we speak with a parser's process, be it our own child or a `parser.command`.
// docs/reference/protocol.md describes them. Bodies in them are in base64.

export const limits = { depth: 200, records: 1_000_000, values: 5_000_000, megabytes: 64 };

/** The global through which instrumented code counts. Short, since each use must fit where a longer counter stood. */
export const countersName = "_$g";

/** A module that exists only in our hooks. It lies in the build, so what it imports is resolved from there. */
export const importerName = "[build.import].mjs";

/** Among the variables that were read, this says that their names were listed. */
export const allVariables = "*";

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
type CommandPage = PageFacts & { text?: string; bytes: string };

export type ResponseMessage = { status: number; headers: Record<string, string>; body: string } | { error: string };

export type ToNode = Start | NodePage | ({ type: "response"; id: number } & ResponseMessage);
/** Asks a command about a file, in a process that gets no `start`. */
export interface Describe {
  type: "tree" | "outline";
  path: string;
  bytes: string;
  isAdapter?: boolean;
}

export type ToChild = ToNode | CommandPage | Describe;

/** What a process has newly learnt about itself. Paths are absolute. */
export interface Observations {
  /** Who imported what. The importer is null when it is not known. */
  imports?: [from: string | null, to: string][];
  /** Files that were read or looked for. A folder that was listed ends in a slash. */
  files?: string[];
  /** The same, each with the file whose code did so. That is null when it is not known. */
  reads?: [by: string | null, path: string][];
  variables?: string[];
  /** Files that each hold the parser of some source, loaded or not. */
  parsers?: string[];
  globals?: string[];
  /** What it started whose reads cannot be seen, such as "a subprocess". */
  incomplete?: string;
  /** By the path in `Build.files`. */
  points?: Record<string, Point[]>;
  atImport?: Hits;
  evaluated?: string[];
  notMeasured?: string;
}

/** How often the clock was read, by a name for the call stack that read it. */
export type ClockReads = Record<string, number>;

/** Starts the name of a stack in which a package read the clock for itself, as it was imported. */
export const libraryLoading = "library ";

/** The process uses what it read from the clock as it loaded, which is right only for pages of this span. */
export interface KeptReading {
  from: Instant;
  until: Instant;
  /** A package read it for itself. */
  byLibrary: boolean;
}

export interface ThrownError {
  message: string;
  /** Innermost first. */
  frames?: [file: string, line: number][];
}

export type TaskResult =
  | { type: "ready"; pinned?: string[]; measures?: string[]; stateless?: boolean }
  | { type: "records"; records: Json[]; lone?: boolean; unreadable?: string; types?: HiddenTypes[] }
  | { type: "unsupported" }
  | { type: "tree"; statements: DescribedNode[] }
  | { type: "outline"; pieces: DescribedPiece[] }
  | ({ type: "error"; invalid?: boolean } & ThrownError);

/** The one reply to any message but a response. */
export type Reply = TaskResult & {
  observed?: Observations;
  clockReads?: ClockReads;
  /** Only our own child tells these from the readings at import that nothing uses. */
  keptReadings?: KeptReading[];
  /** The parser has the time in a way that `clockReads` does not show, such as `page.now`. */
  knowsTime?: boolean;
  /** For those of `clockReads` that only one file of the build could keep, that file. */
  clockFiles?: Record<string, string>;
  /** How long the page did nothing but wait. */
  idleMs?: number;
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
}

/** `booted`: our own child has come up, so that whatever goes wrong from here on is the build's doing. */
export type FromChild = Reply | RequestMessage | { type: "booted" };
