import { z } from "zod";
import { namesIn, ownSecrets } from "../core/model/environment.ts";
import { isHttpUrl } from "../core/text/pattern.ts";
import { type ConfigProblem, mapping } from "./check.ts";
import { captureSchema, driftKeys, sourcesSchema } from "./sources.ts";
import { choice, listOf, name, parsed, schedule, size, text, timeLimit, timezone, uniqueBy } from "./values.ts";

export const notSwept = listOf(
  z.preprocess(
    (entry) => (typeof entry === "string" ? { file: entry } : entry),
    mapping({ file: text, function: text.optional() }),
  ),
).default([]);

const variableName = text
  .refine((name) => /^[A-Za-z_]\w*$/.test(name), "must be a variable's name alone, such as REGION.")
  .refine((name) => !ownSecrets.includes(name), "is one of Sweepgate's own secrets, which no build gets.");

const parser = mapping({
  repo: text.default("."),
  adapter: text.optional(),
  command: text.optional(),
  key: listOf(text).default([]),
  install: z.string().trim().optional(),
  build: text.optional(),
  include: listOf(text).optional(),
  env: listOf(variableName).default([]),
  notSwept,
  isolated: z.boolean().default(false),
  timeout: timeLimit.prefault("10s"),
  memory: size.refine((bytes) => bytes >= 32 * 1024 * 1024, "must be at least 32mb.").prefault("512mb"),
}).refine(({ adapter, command }) => !adapter || !command, { path: ["command"], error: "cannot stand beside adapter." });

const compare = mapping({
  ignore: listOf(text).default([]),
  ignoreParams: z.record(z.string(), listOf(text)).default({}),
  tolerance: z.record(z.string(), z.number().min(0)).default({}),
  order: z.boolean().default(true),
});

const runs = z.number().int().min(0).max(10_000);
const whatIf = mapping({ moments: runs.default(48), variations: runs.default(120) });

const sweep = mapping({
  name,
  schedule: schedule.optional(),
  onPush: z.boolean().default(false),
  capture: z.boolean().default(false),
  baseline: text.default("promoted"),
  candidate: text,
  promote: choice(["auto", "manual"]).default("auto"),
});

/** As `git check-ref-format` has it. */
const badRef = /[\p{C} ~^:?*[\\]|\.\.|@\{|\/\/|\/\.|\.lock(\/|$)|[./]$|^refs\/heads\/(-|HEAD$|@$)/u;

/** A name that does not start with `refs/` is a branch's. */
function fullRef(name: string): string {
  return name.startsWith("refs/") ? name : `refs/heads/${name}`;
}

const release = mapping({
  ref: parsed(
    (name) => (badRef.test(fullRef(name)) ? undefined : fullRef(name)),
    "Give a branch, such as production, or a full ref, such as refs/tags/live",
  ).optional(),
  webhook: parsed(
    (url) => (namesIn(url).length > 0 || isHttpUrl(url) ? url : undefined),
    "Give a full URL, such as https://shop.example/releases",
  ).optional(),
});

const repair = mapping({ command: text, timeout: timeLimit.prefault("15m"), env: listOf(text).default([]) }).transform(
  ({ timeout, ...settings }) => ({ ...settings, timeoutMs: timeout }),
);

const server = mapping({
  host: text.default("127.0.0.1"),
  port: z.number().int().min(0).max(65_535).default(7340),
  publicUrl: parsed(
    (url) => (isHttpUrl(url) ? url.replace(/\/+$/, "") : undefined),
    "Give a full URL, such as https://sweeps.example",
  ).optional(),
});

const periods = z.number().int().min(0).optional();

/** One with no number in it is unfinished, and would delete all but the newest captures. */
const keep = mapping({ daily: periods, monthly: periods })
  .refine(
    ({ daily, monthly }) => (daily ?? monthly) !== undefined,
    "needs a number for daily or monthly. Leave keep out to delete nothing.",
  )
  .transform(({ daily = 0, monthly = 0 }) => ({ daily, monthly }));

const golden = z.preprocess(
  (value) => (typeof value === "string" ? { file: value } : value),
  mapping({ file: text.optional(), schedule: schedule.optional() }),
);

/** The schemas of the top-level keys that the side products own. */
export type SideSections = Record<string, z.ZodType>;

/** `sweepgate.yaml`. `zone` reads the times in it that have no offset. */
export function configSchema(zone: string, sideSections: SideSections) {
  return mapping({
    name: text.max(40).optional(),
    timezone,
    store: text.default("snapshots"),
    parser: parser.prefault({}),
    compare: compare.prefault({}),
    whatIf: whatIf.prefault({}),
    capture: captureSchema.prefault({}),
    ...driftKeys,
    keep: keep.optional(),
    sources: sourcesSchema(zone).default([]),
    sweeps: uniqueBy("name", sweep).default([]),
    release: release.prefault({}),
    repair: repair.optional(),
    server: server.prefault({}),
    golden: golden.prefault({}),
    ...(sideSections as Record<never, never>),
  });
}

/** Only a config whose sources are all programs needs no adapter. Any part of it may still be faulty here. */
export function lacksAdapter(config: unknown): ConfigProblem[] {
  const { parser, sources } = Object(config);
  const hasOnlyPrograms = Array.isArray(sources) && sources.length > 0 && sources.every((source) => Object(source).run);
  const isMapping = typeof (parser ?? {}) === "object";
  if (hasOnlyPrograms || !isMapping || (parser?.adapter ?? parser?.command ?? null) !== null) return [];
  const message = "parser.adapter is required: the file that calls your parser. `sweepgate init` writes one.";
  return [{ path: ["parser", "adapter"], message }];
}

/** A rollback moves the ref backwards, which must never happen to a branch that people push their work to. */
export function refuseSweptRef(
  { release, sweeps }: { release: { ref?: string }; sweeps: { name: string; candidate: string }[] },
  context: z.RefinementCtx,
): void {
  const swept = sweeps.find(({ candidate }) => fullRef(candidate.replace(/^origin\//, "")) === release.ref);
  if (!swept) return;
  const message = `is the candidate of the sweep "${swept.name}", which a rollback would overwrite. Name a branch that only releases move.`;
  context.addIssue({ code: "custom", path: ["release", "ref"], message });
}
