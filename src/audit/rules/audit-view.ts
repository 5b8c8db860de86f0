import type { AuditLineView } from "../../core/review/views.ts";
import type { AuditedPage, AuditFinding, AuditReport } from "./report.ts";

/** One audit, as the API gives it to the review page. */
export interface AuditView extends AuditLineView, Pick<AuditReport, "readers" | "skipped"> {
  /** How far the audit looked, in sentences. */
  coverage: string[];
  findings: (AuditFinding & { screenshot: Pick<AuditedPage, "width" | "height"> | null })[];
}
