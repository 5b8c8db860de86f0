import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type GoldenCase, labelId } from "../../core/golden/case.ts";
import { UserError } from "../../core/model/errors.ts";
import { sha256 } from "../../core/model/hash.ts";
import type { JsonObject } from "../../core/model/json.ts";
import type { Context } from "../../jobs/context.ts";
import { configuredSet } from "../../jobs/golden/cases.ts";
import { writeCases } from "../../jobs/golden/write-case.ts";
import { auditOfFinding, findAudit } from "../../store/audits.ts";
import { labelOfFinding, surroundingsOf } from "../rules/label.ts";
import type { AuditReport } from "../rules/report.ts";

/** Makes a golden case of an audit's confirmed finding, on the very page that was audited. */
export async function addFinding(
  context: Context,
  id: string,
  { set = {}, knownFailure }: { set?: JsonObject; knownFailure?: string } = {},
): Promise<GoldenCase> {
  const { report, folder, finding } = findFinding(context, id);
  const source = report.sources.find((each) => each.id === finding.source);
  const page = source?.pages.find(({ number }) => number === finding.page);
  if (!source || !page || finding.kind === "unverifiable") {
    throw new UserError(
      `The finding ${id} is unverifiable, so it gives no label. Look at the page, and write the case yourself.`,
    );
  }
  const label = labelOfFinding(finding, surroundingsOf(source, page, context.config.parser.key), set);
  const name = `${finding.kind}-${finding.id}`;
  const twin = configuredSet(context)?.cases.find((golden) => golden.id === name);
  if (twin && labelId(twin) === labelId(label)) return twin;
  if (twin) throw new UserError(`The finding is the case ${name} already. Change it with \`sweepgate golden repin\`.`);

  const path = join(folder, page.html);
  const bytes = await readFile(path).catch(() => undefined);
  if (!bytes || sha256(bytes) !== page.input.blob) {
    throw new UserError(`The audited page ${path} is gone or changed. Run \`sweepgate audit ${source.id}\` again.`);
  }
  const rest = {
    record: label.record,
    ...(label.absent ? { absent: true } : { expect: label.expect }),
    labelledBy: finding.modelLabelled ? "model" : undefined,
    knownFailure,
    note: `From the audit of ${report.at.slice(0, 10)}. ${finding.detail}`,
  };
  const readBlob = async (hash: string) => (hash === page.input.blob ? bytes : context.store.blobs.get(hash));
  const [added] = await writeCases(context, [{ name, page: page.input, rest }], readBlob);
  return configuredSet(context)?.cases.find((golden) => golden.id === added) as GoldenCase;
}

function findFinding({ store }: Context, id: string) {
  const auditId = auditOfFinding(store, id.toLowerCase());
  const audit = auditId === undefined ? undefined : findAudit<AuditReport>(store, auditId);
  const finding = audit?.report.findings.find((each) => each.id === id.toLowerCase());
  if (audit && finding) return { ...audit, finding };
  throw new UserError(`There is no finding ${id} in this store. Take an id from the report of \`sweepgate audit\`.`);
}
