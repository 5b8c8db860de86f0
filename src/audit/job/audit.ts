import { randomUUID } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { Web } from "../../capture/web.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { UserError } from "../../core/model/errors.ts";
import { idOf } from "../../core/model/hash.ts";
import type { Source } from "../../core/model/source.ts";
import { formatInstant } from "../../core/model/time.ts";
import { shortId } from "../../core/text/words.ts";
import type { Context } from "../../jobs/context.ts";
import { buildInService, resolveSpecOrDefault } from "../../jobs/parsing/builds.ts";
import { type Executor, requireAdapter } from "../../jobs/parsing/executor.ts";
import { type CheckSummary, inStoreFolder, reportFolder } from "../../jobs/service/scheduled-checks.ts";
import { chooseSources } from "../../jobs/snapshots/capture.ts";
import { requireKnownSources } from "../../jobs/snapshots/choose.ts";
import { Recorder } from "../../jobs/snapshots/record.ts";
import { type StoredAudit, saveAudit } from "../../store/audits.ts";
import { auditSettings } from "../config/settings.ts";
import { indexPage, sourcePage } from "../render/pages.ts";
import { findingLine } from "../render/terminal.ts";
import { type AuditReport, summarize } from "../rules/report.ts";
import { openReaders, type ReaderChoice } from "./readers.ts";
import { type Auditing, auditSource, type SourceAudit } from "./source.ts";

export interface AuditOptions extends ReaderChoice {
  /** Without them, every source that a capture would visit, less `audit.skip`. */
  sources?: string[];
  /** A build spec, or a build. Without one, the working tree. */
  build?: string | BuildRef;
  maxPages?: number;
  out?: string;
  signal?: AbortSignal;
  /** Counts sources. */
  onProgress?: (done: number, total: number) => void;
}

/** Each holds its pages' screenshots in memory, and keeps a core busy with OCR. */
const sourcesAtOnce = 3;

/** Reads listings as a person would, and holds a build's records against that. */
export async function audit(
  context: Context,
  executor: Executor,
  options: AuditOptions = {},
): Promise<StoredAudit<AuditReport>> {
  const { config, store, environment } = context;
  const { sources, skipped } = sourcesToAudit(context, options);
  requireAdapter(context);
  const failed = new AbortController();
  const signal = AbortSignal.any([failed.signal, ...(options.signal ? [options.signal] : [])]);
  const readers = await openReaders(context, options, signal);
  const build = typeof options.build === "object" ? options.build : await resolveSpecOrDefault(context, options.build);
  // A build that cannot be loaded should cost the sites nothing.
  await executor.run({ build, instrument: false, fresh: false, pages: [] }, { signal });

  const at = Date.now();
  const folder = await reportFolder(context, "audit-", options.out);
  const web = new Web({ at, variables: config.variables, environment, signal });
  const [id, recorder] = [shortId(randomUUID()), new Recorder(context, signal, build)];
  const auditing: Auditing = { context, executor, web, recorder, readers, build, id, at, folder, signal };
  const audits: SourceAudit[] = [];
  try {
    let done = 0;
    options.onProgress?.(done, sources.length);
    // The first fault stops the other sources, and none is still writing when we go on.
    await pLimit(sourcesAtOnce).map(
      sources.map((source) => web.visit(source)),
      async (visit, index) => {
        try {
          audits[index] = await auditSource(auditing, visit);
          options.onProgress?.(++done, sources.length);
        } catch (error) {
          failed.abort(error);
        }
      },
    );
    signal.throwIfAborted();
  } catch (error) {
    if (options.out === undefined) await rm(folder, { recursive: true, force: true });
    throw error;
  } finally {
    await Promise.all([web.close(), recorder.close()]);
  }

  const report = reportOf(auditing, audits, skipped);
  await writePages(report, folder);
  saveAudit(store, { report, folder });
  return { report, folder };
}

/** The daemon's run: the promoted build, with the config's readers. */
export async function scheduledAudit(
  context: Context,
  executor: Executor,
  signal?: AbortSignal,
): Promise<CheckSummary> {
  const build = await buildInService(context);
  const { report, folder } = await inStoreFolder(context, "audit-", (out) =>
    audit(context, executor, { build, out, signal }),
  );
  const { verdict, headline, findings } = report;
  // Items come and go daily, so a fault counts as the same while it is of the same kind in the same source.
  const faults = new Set(findings.map(({ source, kind, aspects = [] }) => [source, kind, ...aspects].join()));
  return {
    verdict,
    headline,
    lines: findings.map(findingLine),
    fingerprint: idOf([...faults].sort()),
    folder,
    audit: report.id,
  };
}

function sourcesToAudit(context: Context, { sources: ids, maxPages }: AuditOptions) {
  const { skip, maxPages: usualMost } = auditSettings(context.config);
  requireKnownSources(context, skip);
  const all = chooseSources(context, ids);
  const isSkipped = ({ id }: Source) => ids === undefined && skip.includes(id);
  const most = maxPages ?? usualMost ?? Number.POSITIVE_INFINITY;
  const sources = all
    .filter((one) => !isSkipped(one))
    .map((one) => ({ ...one, maxPages: Math.min(one.maxPages, most) }));
  if (sources.length === 0) {
    throw new UserError(
      "There is no source to audit. Add one with a `url` to `sources`, or take one out of `audit.skip`.",
    );
  }
  return { sources, skipped: all.filter(isSkipped).map(({ id }) => ({ source: id, reason: "It is in audit.skip." })) };
}

function reportOf(
  { id, at, build, readers }: Auditing,
  audits: SourceAudit[],
  skipped: AuditReport["skipped"],
): AuditReport {
  const sources = audits.map(({ audited }) => audited);
  const cut = audits
    .filter(({ reachedMaxPages }) => reachedMaxPages)
    .map(({ audited }) => ({
      source: audited.id,
      reason: `Its pages after page ${audited.pages.length} are beyond maxPages.`,
    }));
  return {
    format: 1,
    id,
    at: formatInstant(at),
    build: { spec: build.spec, id: build.id },
    readers: { first: readers.first.name, second: readers.second.name },
    ...summarize(
      sources,
      audits.flatMap(({ findings }) => findings),
    ),
    skipped: [...skipped, ...cut],
    sources,
  };
}

async function writePages(report: AuditReport, folder: string): Promise<void> {
  for (const source of report.sources)
    await writeFile(join(folder, source.id, "index.html"), sourcePage(report, source));
  await writeFile(join(folder, "index.html"), indexPage(report));
  await writeFile(join(folder, "report.json"), `${JSON.stringify(report, null, 2)}\n`);
}
