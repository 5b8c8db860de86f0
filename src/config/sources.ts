import { resolve } from "node:path";
import { z } from "zod";
import type { Source } from "../core/model/source.ts";
import { hasCursor, isNumbered, strayPlaceholder } from "../core/snapshots/placeholders.ts";
import { encodingHelp, isEncoding } from "../core/text/page-text.ts";
import { isHttpUrl } from "../core/text/pattern.ts";
import { mapping, shown } from "./check.ts";
import { browserSelector, selectorOrPath } from "./selectors.ts";
import {
  choice,
  duration,
  instant,
  jsonObject,
  listOf,
  name,
  parsed,
  schedule,
  size,
  text,
  timeLimit,
  timezone,
  uniqueBy,
} from "./values.ts";

const headers = z
  .record(
    z.string(),
    z
      .string()
      .trim()
      .regex(/^\P{Cc}*$/u, "must be on one line."),
  )
  .refine(
    (all) => Object.keys(all).every((key) => /^[\w!#$%&'*+.^`|~-]+$/.test(key)),
    "has a name that no header can have. Write each as `Name: value`.",
  )
  .transform((all) => Object.fromEntries(Object.entries(all).map(([key, value]) => [key.toLowerCase(), value])));

const method = choice(["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"]);

const urlTemplate = parsed((url) => {
  const filled = url.replace(/^\$\{\w+\}/, "https://host").replace(/\$?\{[^}]*\}/g, "1");
  return isHttpUrl(filled) ? url : undefined;
}, "Give a full URL that starts with http:// or https://").refine((url) => strayPlaceholder(url) === undefined, {
  error: ({ input }) =>
    `has the unknown placeholder ${shown(strayPlaceholder(String(input)))}. Use {page}, {offset:40}, {cursor}, {date}, {date-1d:YYYYMMDD} or \${NAME}.`,
});

/** What `capture` sets for all sources, and each source for itself. */
const captureKeys = {
  schedule: schedule.optional(),
  delay: duration.optional(),
  maxPages: z.number().int().min(1).optional(),
  timeout: timeLimit.optional(),
  maxSize: size.optional(),
  minFree: size.optional(),
  retries: z.number().int().min(0).max(10).optional(),
  robots: z.boolean().optional(),
  unpack: z.boolean().optional(),
  headers: headers.optional(),
};

/** What the top of the config sets for all sources, and each source adds to. */
export const driftKeys = { expect: jsonObject.optional(), ignoreDrift: listOf(text).optional() };

export const captureSchema = mapping(captureKeys);

/** A whole URL will do, and so will `*.shop.example`: a host covers those beneath it anyway. */
export const host = parsed((written) => {
  const url = URL.parse(`http://${written.replace(/^(https?:\/\/)?(\*\.)?/i, "")}`);
  const port = /^(?:\w+:\/\/)?[^/]*?(:\d+)(?:\/|$)/.exec(written)?.[1] ?? "";
  return url && !/[*,]/.test(url.hostname) ? url.hostname + port : undefined;
}, "Give one host, such as shop.example or localhost:8080");

const programKeys = {
  run: text.optional(),
  hosts: listOf(host).optional(),
  records: listOf(text).optional(),
  env: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).optional(),
  stopWhenIdle: timeLimit.optional(),
};

const render = mapping({
  waitFor: browserSelector.optional(),
  scroll: z.preprocess((value) => (value === true ? 20 : value || 0), z.number().int().min(0)).default(0),
  click: browserSelector.optional(),
});

const response = mapping({
  url: text,
  method: method.optional(),
  status: z.number().int().min(200).max(599).default(200),
  headers: headers.default({}),
  file: text.optional(),
  body: z.json().optional(),
  refuse: z.boolean().default(false),
}).refine(
  ({ file, body, refuse }) => [file !== undefined, body !== undefined, refuse].filter(Boolean).length === 1,
  "needs exactly one of file, body and refuse.",
);

export function sourcesSchema(zone: string) {
  const files = mapping({
    path: text,
    url: text.optional(),
    // Kept as text: the source's own zone, which reads it, is not known here.
    at: parsed((at) => (instant(zone).safeParse(at).success ? at : undefined), "Write the year first").optional(),
    params: jsonObject.default({}),
  });
  const source = mapping({
    id: name,
    url: urlTemplate.optional(),
    ...programKeys,
    timezone: timezone.optional(),
    ...captureKeys,
    method: method.optional(),
    body: z.json().optional(),
    encoding: parsed((label) => (isEncoding(label) ? label : undefined), encodingHelp).optional(),
    next: selectorOrPath.optional(),
    mustMatch: selectorOrPath.optional(),
    render: z.preprocess((value) => (value === true ? {} : value || undefined), render.optional()).optional(),
    params: jsonObject.default({}),
    files: listOf(z.preprocess((value) => (typeof value === "string" ? { path: value } : value), files)).default([]),
    responses: z.array(response).default([]),
    record: z.boolean().default(false),
    allowEmpty: z.boolean().default(false),
    ...driftKeys,
    retired: text.optional(),
  })
    .refine(
      ({ run, url, files }) => run === undefined || (url === undefined && files.length === 0),
      "has `run` beside `url` or `files`. A program fetches its own pages, so give those another source.",
    )
    .refine(
      ({ run, hosts, records, env, stopWhenIdle }) =>
        run !== undefined || (hosts ?? records ?? env ?? stopWhenIdle) === undefined,
      "has `hosts`, `records`, `env` or `stopWhenIdle`, which are for a program. Add its `run`.",
    )
    .refine(
      ({ url, body, next, render }) => !render?.click || !(next || isNumbered({ url, body: JSON.stringify(body) })),
      "has two ways to its next page. Keep render.click, or keep next or {page}.",
    )
    .refine(
      ({ url, body, headers, next }) => next !== undefined || !hasCursor({ url, body: JSON.stringify(body), headers }),
      "has {cursor}, and no `next` that says where a page gives it. Add one, such as next: $.next_cursor.",
    );
  return uniqueBy("id", source);
}

export type WrittenSource = z.output<ReturnType<typeof sourcesSchema>>[number];

export interface SourceDefaults extends Pick<WrittenSource, keyof typeof driftKeys> {
  folder: string;
  timezone: string;
  capture: z.output<typeof captureSchema>;
}

/** Fills in what a source leaves to the defaults. */
export function toSource(written: WrittenSource, defaults: SourceDefaults): Source {
  const { run, hosts = [], records = [], env = {}, stopWhenIdle: stopWhenIdleMs, ...others } = written;
  const { delay, timeout, maxSize, minFree, ...rest } = { ...defaults.capture, ...others };
  const zone = written.timezone ?? defaults.timezone;
  return {
    ...rest,
    ...(run && { program: { run, hosts, records, env, stopWhenIdleMs, timeoutMs: written.timeout ?? 600_000 } }),
    timezone: zone,
    method: written.method ?? (written.body === undefined ? "GET" : "POST"),
    ...withBody(written.body, { ...defaults.capture.headers, ...written.headers }),
    delayMs: delay ?? 1000,
    maxPages: rest.maxPages ?? 20,
    timeoutMs: timeout ?? 30_000,
    maxBytes: maxSize ?? 20 * 1024 * 1024,
    minFreeBytes: minFree ?? 256 * 1024 * 1024,
    retries: rest.retries ?? 2,
    robots: rest.robots ?? true,
    unpack: rest.unpack ?? true,
    expect: [defaults.expect, written.expect].filter((schema) => schema !== undefined),
    ignoreDrift: [...(defaults.ignoreDrift ?? []), ...(written.ignoreDrift ?? [])],
    files: written.files.map((files) => ({ ...files, at: instant(zone).optional().parse(files.at) })),
    responses: written.responses.map((response) => ({
      ...response,
      file: response.file && resolve(defaults.folder, response.file),
      ...withBody(response.body, response.headers),
    })),
  };
}

/** A body that is not text is sent as JSON. */
function withBody(body: unknown, headers: Record<string, string>) {
  if (body === undefined || typeof body === "string") return { body, headers };
  return { body: JSON.stringify(body), headers: { "content-type": "application/json", ...headers } };
}
