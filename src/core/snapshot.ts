import type { Instant } from "./time.ts";

/** One page of a source at one time. Only `quarantined` ever changes. */
export interface Snapshot {
  id: string;
  source: string;
  /** Values from the environment stand as `${NAME}`. */
  url: string;
  status: number;
  /** Names in lower case. Never cookies or authorization. */
  headers: Record<string, string>;
  capturedAt: Instant;
  /** The hash of the body, and its size. */
  blob: string;
  bytes: number;
  /** Set when the bytes are not in the encoding that the page declares: a rendered DOM, text from a HAR file. */
  encoding: string | null;
  /** The hash of a PNG. */
  screenshot: string | null;
  /** Answers to the requests that the parser made on this page. */
  responses: RecordedResponse[];
  /** The reason. */
  quarantined: string | null;
}

export interface RecordedResponse {
  method: string;
  url: string;
  /** The hash of the request's body, or null without one. */
  requestBody: string | null;
  status: number;
  headers: Record<string, string>;
  blob: string;
}

/** One visit to a source, or one import into it, with the pages that it saw, new or unchanged. */
export interface Capture {
  id: number;
  source: string;
  at: Instant;
  /** Why it failed, or stopped part-way. */
  error: string | null;
  reachedMaxPages: boolean;
  snapshots: string[];
}
