import { conceal, type Variables } from "./environment.ts";
import { idOf } from "./hash.ts";
import { maskValue } from "./secrets.ts";
import type { Instant } from "./time.ts";

/** One page of a source at one time. Only `quarantined` ever changes. */
export interface Snapshot {
  id: string;
  source: string;
  /** Values from the environment stand as `${NAME}`. */
  url: string;
  status: number;
  /** Names in lower case. Never cookies or authorization, and tokens are masked. */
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
  imported: boolean;
  snapshots: string[];
}

/** The same in every store, so that importing a page again adds nothing. */
export function withId(page: Omit<Snapshot, "id">): Snapshot {
  return { ...page, id: idOf(page.source, page.url, page.capturedAt, contentOf(page)) };
}

/** Equal when the site gave the same answers. Headers are left out: they hold the date. */
export function contentOf({ status, blob, encoding, responses }: Omit<Snapshot, "id">): string {
  const answers = responses.map((each) => idOf(each.method, each.url, each.requestBody, each.status, each.blob));
  return idOf(status, blob, encoding, answers.sort());
}

/** The same for one capture in every store, and short, since a pull lists them all. */
export function captureKey({ source, at, error, snapshots }: Capture): string {
  return idOf(source, at, error, snapshots).slice(0, 16);
}

/** Every blob that a snapshot needs. */
export function blobsOf({ blob, screenshot, responses }: Snapshot): string[] {
  return [blob, ...(screenshot ? [screenshot] : []), ...responses.map((response) => response.blob)];
}

const credentials = /cookie|authorization|authentication-info/;
/** These describe the transfer. A stored body is whole and unpacked, so they would be false of it. */
const framing = /^(:.*|content-encoding|content-length|transfer-encoding|connection|keep-alive)$/;

/** Response headers as they are stored. */
export function storedHeaders(headers: Record<string, string>, variables: Variables): Record<string, string> {
  const kept = Object.entries(headers)
    .map(([name, value]) => [name.toLowerCase(), value] as const)
    .filter(([name]) => !credentials.test(name) && !framing.test(name));
  return Object.fromEntries(
    // The type says how to read the body, and must survive a variable whose value is "json".
    kept.map(([name, value]) => [name, name === "content-type" ? value : maskValue(name, conceal(value, variables))]),
  );
}

/** A URL as it is stored: with no password or token, and no value from the environment. */
export function storedUrl(url: string, variables: Variables): string {
  return conceal(url.replace(/^(https?:\/\/)[^/?#]*@/i, "$1"), variables);
}

/** A snapshot as it may leave the store. One from an earlier release may hold tokens in its URLs and headers. */
export function withSecretsMasked(snapshot: Snapshot): Snapshot {
  const masked = <Answer extends Pick<Snapshot, "url" | "headers">>(answer: Answer) => ({
    ...answer,
    url: storedUrl(answer.url, {}),
    headers: storedHeaders(answer.headers, {}),
  });
  return { ...masked(snapshot), responses: snapshot.responses.map(masked) };
}

/** Where a source with `record: true` keeps its `Set-Cookie` lines, with masks for their values. */
export const maskedCookiesHeader = "sweepgate-jar";

/** Stored headers as a parser gets them. Several cookies stand on a line each. */
export function withCookies({
  [maskedCookiesHeader]: cookies,
  ...headers
}: Record<string, string>): Record<string, string> {
  return cookies === undefined
    ? headers
    : { ...headers, "set-cookie": new URLSearchParams(`lines=${cookies}`).get("lines") ?? "" };
}
