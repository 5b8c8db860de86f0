import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Visit } from "../../capture/visit.ts";
import type { Web } from "../../capture/web.ts";
import { recordsOf } from "../../core/compare/compare.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { idOf } from "../../core/model/hash.ts";
import type { Outcome } from "../../core/model/outcome.ts";
import type { Instant } from "../../core/model/time.ts";
import { pageText } from "../../core/text/page-text.ts";
import { shellWord, shortId } from "../../core/text/words.ts";
import type { Context } from "../../jobs/context.ts";
import type { Executor } from "../../jobs/parsing/executor.ts";
import { pagesOf } from "../../jobs/parsing/pages.ts";
import { parsePages } from "../../jobs/parsing/parse.ts";
import type { Recorder } from "../../jobs/snapshots/record.ts";
import { auditSettings } from "../config/settings.ts";
import { markupPage, markupPathOf } from "../render/pages.ts";
import { findFields } from "../rules/fields.ts";
import { fieldsToAskFor, surroundingsOf } from "../rules/label.ts";
import type { AuditedPage, AuditedSource, AuditFinding, Ruling } from "../rules/report.ts";
import { judgePage } from "./judge.ts";
import { type Load, loadPages, withResponses } from "./load.ts";
import type { Readers } from "./readers.ts";

/** An audit under way. */
export interface Auditing {
  context: Context;
  executor: Executor;
  web: Web;
  recorder: Recorder;
  readers: Readers;
  build: BuildRef;
  id: string;
  at: Instant;
  folder: string;
  signal: AbortSignal;
}

export interface SourceAudit {
  audited: AuditedSource;
  findings: AuditFinding[];
  reachedMaxPages: boolean;
}

/** Loads a source's pages, parses and reads those same loads, and leaves the evidence in the source's folder. */
export async function auditSource(auditing: Auditing, visit: Visit): Promise<SourceAudit> {
  const { context, executor, readers, build, signal } = auditing;
  const { source } = visit;
  const { error, reachedMaxPages, ...walked } = await loadPages(context, auditing.web, visit, auditing.at);
  const loads = await withResponses(auditing.recorder, visit, walked.loads);
  const inputs = await pagesOf(
    context,
    loads.map(({ input }) => input),
  );
  const { results } = await parsePages(context, executor, build, inputs, { instrument: false, signal });
  const trusted = results.flatMap(({ outcome }, index) => (loads[index]?.input.quarantined ? [] : recordsOf(outcome)));
  const fields = findFields(trusted, auditSettings(context.config).fields, source.id);

  const judged: { load: Load; page: AuditedPage; rulings: Ruling[] }[] = [];
  for (const [index, load] of loads.entries()) {
    signal.throwIfAborted();
    const outcome = results[index]?.outcome as Outcome;
    const { rulings, ...rest } = await judgePage(context, readers, { source, fields }, load, outcome);
    judged.push({ load, rulings, page: { ...placeOf(load), ...rest, records: recordsOf(outcome) } });
  }

  const audited = { id: source.id, fields: fields ?? null, pages: judged.map(({ page }) => page) };
  const findings: AuditFinding[] = [];
  await mkdir(join(auditing.folder, source.id), { recursive: true });
  for (const { load, page, rulings } of judged) {
    const found = rulings.map((ruling, index) => toFinding(auditing, audited, page, ruling, index));
    await writeEvidence(auditing.folder, page, load, found);
    findings.push(...found);
  }
  if (error !== undefined) {
    const detail = `Page ${loads.length + 1} could not be loaded: ${error.replace(/\.$/, "")}. Rerun once it loads.`;
    findings.push(toFinding(auditing, audited, undefined, { kind: "unverifiable", detail }, 0));
  }
  return { audited, findings, reachedMaxPages };
}

function placeOf({ view: { source, page, screenshot }, input }: Load) {
  const name = `${source}/page-${page}`;
  const { width, height } = screenshot;
  // As .txt, so that opening it runs none of the site's scripts.
  return { number: page, url: input.url, screenshot: `${name}.png`, width, height, html: `${name}.html.txt`, input };
}

function toFinding(
  auditing: Auditing,
  source: AuditedSource,
  page: AuditedPage | undefined,
  ruling: Ruling,
  index: number,
): AuditFinding {
  const id = shortId(idOf(auditing.id, source.id, page?.number, index));
  const finding = {
    id,
    source: source.id,
    page: page?.number ?? null,
    modelLabelled: auditing.readers.first.byModel,
    ...ruling,
  };
  if (!page || ruling.kind === "unverifiable") return finding;
  const asked = fieldsToAskFor(finding, surroundingsOf(source, page, auditing.context.config.parser.key));
  const flags = asked.map((field) => ` --set ${shellWord(`${field}=VALUE`)}`).join("");
  return { ...finding, command: `sweepgate golden add ${id}${flags}` };
}

async function writeEvidence(folder: string, page: AuditedPage, { view, body, input }: Load, findings: AuditFinding[]) {
  await writeFile(join(folder, page.screenshot), view.screenshot.png);
  await writeFile(join(folder, page.html), body);
  const text = pageText(body, input.headers, input.encoding);
  await writeFile(join(folder, markupPathOf(page)), markupPage(page, text, findings));
}
