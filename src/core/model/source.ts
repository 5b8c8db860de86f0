import type { JsonObject } from "./json.ts";
import type { Instant } from "./time.ts";

/** One listing to watch. `url`, `headers` and `body` still hold their `${NAME}`: only a capture fills them in. */
export interface Source {
  id: string;
  /** Left out for a source that is only imported or read from `files`, and for a program. */
  url?: string;
  program?: Program;
  timezone: string;
  schedule?: string;
  method: string;
  /** Names in lower case. */
  headers: Record<string, string>;
  body?: string;
  encoding?: string;
  /** These two are CSS selectors or, for JSON, paths such as `$.links.next`. */
  next?: string;
  mustMatch?: string;
  render?: Render;
  delayMs: number;
  maxPages: number;
  /** For one page, from the request to the last byte. */
  timeoutMs: number;
  /** For one page, after decompression. */
  maxBytes: number;
  /** A capture stops when the store's disk has less room than this. */
  minFreeBytes: number;
  retries: number;
  robots: boolean;
  params: JsonObject;
  files: SourceFiles[];
  responses: DeclaredResponse[];
  record: boolean;
  /** Whether a packed or wrapped body is stored as the document inside. */
  unpack: boolean;
  allowEmpty: boolean;
  /** JSON Schemas that each record must meet: the config's for all sources, and this one's own. */
  expect: JsonObject[];
  /** Fields whose values drift leaves alone. */
  ignoreDrift: string[];
  /** The reason. */
  retired?: string;
}

/** A scraper that is run as it is. Capturing it records one run, and a sweep replays that. */
export interface Program {
  /** A shell line. */
  run: string;
  hosts: string[];
  /** The outputs that count. With none, all do. */
  records: string[];
  env: Record<string, string>;
  timeoutMs: number;
  /** For one that never ends: its run is over once it has asked for no page for this long. */
  stopWhenIdleMs?: number;
  /** In a replay: how long the recorded run took. */
  tookMs?: number;
}

export interface Render {
  waitFor?: string;
  /** How many times to scroll to the bottom, at most. */
  scroll: number;
  /** A selector whose click leads to the next page. */
  click?: string;
}

/** Fixtures that are read in place. `path` is a glob that starts at the config's folder. */
export interface SourceFiles {
  path: string;
  url?: string;
  at?: Instant;
  params: JsonObject;
}

/** An answer, written by hand, to a request that the parser makes. `url` is a glob; `file` is absolute. */
export interface DeclaredResponse {
  url: string;
  method?: string;
  status: number;
  headers: Record<string, string>;
  file?: string;
  body?: string;
  refuse: boolean;
}

/** Whether captures visit it, and drift watches it. */
export function isWatched({ url, program, retired }: Source): boolean {
  return (url ?? program) !== undefined && retired === undefined;
}

/** Why a page without it is quarantined. With no pattern, the words that all such reasons start with. */
export function lacksMustMatch(pattern?: string): string {
  return `nothing matches mustMatch${pattern === undefined ? "" : ` (${pattern})`}`;
}

/** The source as another config finds its listing and its next page. Where it is asked, and how, stays. */
export function withSelectorsOf(source: Source, { mustMatch, next, render }: Source): Source {
  return { ...source, mustMatch, next, render };
}

/** The room that the disk must have for all of these to be captured. */
export function roomNeededBy(sources: readonly Source[]): number {
  return Math.max(0, ...sources.map(({ minFreeBytes }) => minFreeBytes));
}
