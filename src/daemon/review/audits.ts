import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { coverageOf } from "../../audit/render/words.ts";
import type { AuditFinding, AuditReport, AuditView } from "../../audit/rules/report.ts";
import { formatInstant } from "../../core/model/time.ts";
import type { AuditLineView } from "../../core/review/views.ts";
import type { Context } from "../../jobs/context.ts";
import { auditSubject, findAudit, listAudits } from "../../store/audits.ts";
import { HttpError } from "../http-error.ts";
import type { Routes } from "../server.ts";
import { pageQuery, sendScreenshot, sendStoredPage } from "./sandbox.ts";

const mostAudits = 100;
const auditParams = z.object({ id: z.string() });
const findingParams = auditParams.extend({ finding: z.string() });

export function auditLines({ store }: Context, limit: number): AuditLineView[] {
  return listAudits(store, limit).map(({ id, at, verdict, headline }) => ({
    id,
    at: formatInstant(at),
    verdict,
    headline,
    ...auditSubject(store, id),
  }));
}

export function auditRoutes(context: Context): Routes {
  function auditAt(id: string) {
    const audit = findAudit<AuditReport>(context.store, id);
    if (audit) return audit;
    throw new HttpError(404, `There is no audit ${id}. /api/audits lists them.`);
  }

  /** A file's path comes from the report, never from the request. */
  async function fileOf({ id, finding }: z.output<typeof findingParams>, kind: "html" | "screenshot") {
    const { report, folder } = auditAt(id);
    const found = report.findings.find((each) => each.id === finding);
    const page = found && pageOf(report, found);
    const bytes = page && (await readFile(join(folder, page[kind])).catch(() => undefined));
    if (page && bytes) return { ...page.input, bytes };
    throw new HttpError(404, `The audit ${id} has no file for ${finding} in ${folder}. Run \`sweepgate audit\` again.`);
  }

  return async (app) => {
    app.get("/api/audits", { schema: { summary: "Audits, newest first" } }, async () => ({
      audits: auditLines(context, mostAudits),
    }));

    const one = { summary: "One audit, with its findings", params: auditParams };
    app.get("/api/audits/:id", { schema: one }, async ({ params }): Promise<AuditView> => {
      const { report } = auditAt(params.id);
      const { id, at, verdict, headline, build, readers, skipped } = report;
      const findings = report.findings.map((finding) => {
        const page = pageOf(report, finding);
        return { ...finding, screenshot: page ? { width: page.width, height: page.height } : null };
      });
      const sources = report.sources.map((source) => source.id);
      return {
        id,
        at,
        verdict,
        headline,
        build,
        sources,
        readers,
        skipped,
        coverage: coverageOf(report.counts),
        findings,
      };
    });

    const page = { summary: "A finding's page, in a sandbox", params: findingParams, querystring: pageQuery };
    app.get("/api/audits/:id/findings/:finding/page", { schema: page }, async ({ params, query }, reply) =>
      sendStoredPage(reply, await fileOf(params, "html"), query),
    );

    const picture = { summary: "The screenshot of a finding's page, as PNG", params: findingParams };
    app.get("/api/audits/:id/findings/:finding/screenshot", { schema: picture }, async ({ params }, reply) =>
      sendScreenshot(reply, (await fileOf(params, "screenshot")).bytes),
    );
  };
}

function pageOf({ sources }: AuditReport, { source, page }: AuditFinding) {
  return sources.find(({ id }) => id === source)?.pages.find(({ number }) => number === page);
}
