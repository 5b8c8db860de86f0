import { dirname, resolve } from "node:path";
import { readIfFile } from "../../builds/packages.ts";
import { suggestMustMatch } from "../../capture/must-match.ts";
import { sourceOf } from "../../config/config.ts";
import { keyText } from "../../core/compare/key.ts";
import type { Build } from "../../core/model/build.ts";
import type { Edit } from "../../core/model/edit.ts";
import { UserError } from "../../core/model/errors.ts";
import { isObject } from "../../core/model/json.ts";
import type { Outcome, Parsed } from "../../core/model/outcome.ts";
import type { Page } from "../../core/model/page.ts";
import { traceOf } from "../../core/model/run.ts";
import { formatInstant, type Instant } from "../../core/model/time.ts";
import type { Trial } from "../../core/model/trial.ts";
import { proveStaged, stagingFault } from "../../core/proof/staged.ts";
import { suggestKey } from "../../core/suggest/key.ts";
import { pageText } from "../../core/text/page-text.ts";
import { paramsBody } from "../../core/what-if/params.ts";
import type { Context } from "../context.ts";
import { readyBuild, resolveSpecOrDefault } from "../parsing/builds.ts";
import { requireAdapter } from "../parsing/executor.ts";
import { runOnePage } from "../parsing/one-page.ts";
import { pagesOf } from "../parsing/pages.ts";
import { findTrialPage, type PageRequest, type TrialPage } from "./find-page.ts";

export interface TrialRequest extends PageRequest {
  /** A build spec. Left out: the working tree. */
  build?: string;
  now?: Instant;
  /** As a sweep's report gives them for a made-up page. */
  edits?: Edit[];
  signal?: AbortSignal;
}

/** Runs one build on one page, staged as in a sweep, but past the cache. */
export async function tryPage(context: Context, request: TrialRequest): Promise<Trial> {
  requireAdapter(context);
  const found = await findTrialPage(context, request);
  const build = await readyBuild(context, await resolveSpecOrDefault(context, request.build));
  if (!("fetch" in found)) return trial(context, build, found, request);
  const { withFetchedPage } = await import("./fetch-page.ts");
  return withFetchedPage(context, found.fetch, request.signal, (page) => trial(context, build, page, request));
}

async function trial(
  context: Context,
  build: Build,
  found: TrialPage,
  { now, edits = [], signal }: TrialRequest,
): Promise<Trial> {
  const { from, snapshot, quarantined, parsable, body, answer } = found;
  const [real] = (await pagesOf(context, [parsable], now)) as [Page];
  const page = edits.length > 0 ? withEdits(real, edits) : real;
  const { outcome, staged, runs } = await runOnePage(context, build, page, { body, signal, answer });
  const trace = traceOf({ runs });
  const staging = proveStaged({ baseline: trace, candidate: trace }, stagingFault(page, staged));
  const { spec, id, origin } = build.ref;
  const { source, timezone } = page;
  return {
    build: { spec, id, commit: origin.kind === "git" ? origin.commit : undefined },
    page: {
      from,
      snapshot,
      source,
      url: parsable.url,
      now: formatInstant(page.now),
      timezone,
      quarantined,
      ...(page.madeUp && { madeUp: true }),
      ...(page.program && { isRecording: true }),
    },
    outcome,
    failedLine: failedLine(context, build, outcome),
    warnings: staging.ok ? [] : [staging.detail],
    suggestions: outcome.kind === "records" && !page.madeUp ? suggestions(context, found, page, outcome) : {},
  };
}

function withEdits(page: Page, edits: Edit[]): Page {
  const blobs = [page, paramsBody(page), ...page.recorded, ...page.declared].map(({ blob }) => blob);
  if (edits.every((edit) => blobs.some((blob) => blob?.startsWith(edit.blob)))) return { ...page, madeUp: { edits } };
  throw new UserError("--edit is for another page than this one. Copy the whole command from the sweep's report.");
}

function suggestions(
  { config }: Context,
  { from, body }: TrialPage,
  page: Page,
  { records, lone }: Parsed,
): Trial["suggestions"] {
  const source = sourceOf(config, page.source);
  const hasKey = records.filter(isObject).some((record) => keyText(record, config.parser.key) !== undefined);
  const isNeverCaptured = from === "fixture" && source.url === undefined;
  return {
    key: hasKey ? undefined : suggestKey(records),
    mustMatch:
      source.mustMatch !== undefined || source.program || isNeverCaptured || lone || records.length === 0
        ? undefined
        : suggestMustMatch(pageText(body, page.headers, page.encoding), records),
  };
}

/** `at` starts in the build, or beside the adapter. */
function failedLine({ config }: Context, build: Build, outcome: Outcome): string | undefined {
  const [, file, line] = /^(.+):(\d+)$/.exec((outcome.kind === "failure" && outcome.at) || "") ?? [];
  if (file === undefined) return undefined;
  const { adapter } = config.parser;
  const text =
    readIfFile(resolve(build.root, file)) || readIfFile(resolve(adapter ? dirname(adapter) : config.folder, file));
  return text.split("\n")[Number(line) - 1]?.trim() || undefined;
}
