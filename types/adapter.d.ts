/**
 * Types for an adapter. In JavaScript, put this above the default export:
 *
 *     /** @type {import("sweepgate/adapter").Adapter} *\/
 */
export type Adapter = (build: Build) => Parse | Promise<Parse>;

/** Called once for each snapshot. */
export type Parse = (page: Page) => Result | Promise<Result>;

/** One version of your parser, with its dependencies. */
export interface Build {
  /** Imports a file (`./src/parse.ts`), a path alias or a package, as that build has it. `.` is its main module. */
  // biome-ignore lint/suspicious/noExplicitAny: each build may export something else.
  import<Exports = any>(specifier: string): Promise<Exports>;
  /** The build's folder. */
  readonly root: string;
  /** Whether the build has this file or folder. */
  has(path: string): boolean;
  /** Return this for a page whose source the build has no parser for. */
  readonly unsupported: Unsupported;
}

export interface Page {
  /** The body, decoded as a browser would. */
  text: string;
  /** The body as it was captured. It is a Buffer. */
  bytes: Uint8Array;
  url: string;
  status: number;
  /** The response's headers, with names in lower case. */
  headers: Record<string, string>;
  /** The source's id. */
  source: string;
  /** The source's `params`. */
  // biome-ignore lint/suspicious/noExplicitAny: they are whatever the config says.
  params: Record<string, any>;
  /** The snapshot's instant, which is also what `new Date()` gives. */
  now: Date;
  /** Says how this build would ask for the page: its URL, or any value. A sweep compares it, apart from the records. */
  noteRequest(request: unknown): void;
}

/** An iterable is the records, a Map gives its values, any other object is one record, and nothing is no records. */
export type Result = Iterable<unknown> | AsyncIterable<unknown> | object | Unsupported | null | undefined;

export type Unsupported = symbol & { readonly brand: "unsupported" };
