import type { Finding } from "../model/finding.ts";
import type { Report, Verdict } from "../model/report.ts";
import { reasonOf } from "../text/commands.ts";
import { describeLines } from "../text/phrases.ts";
import { formatCount, listSome, plural } from "../text/words.ts";

/** All of a report that the verdict rests on. */
export type ReportBody = Omit<Report, "verdict" | "findings" | "reasons" | "headline">;

export const exitCodes: Record<Verdict, number> = { pass: 0, fail: 2, inconclusive: 3 };

/** Any failure fails a sweep, and any other finding makes it inconclusive. */
export function decide(body: ReportBody, findings: Finding[], headline = headlineOf(body)): Report {
  const { format, id, ...rest } = body;
  const verdict = findings.find((finding) => finding.verdict === "fail")?.verdict ?? findings[0]?.verdict ?? "pass";
  return { format, id, verdict, headline, findings, reasons: findings.map(reasonOf), ...rest };
}

function headlineOf(body: ReportBody): string {
  const { counts, snapshots, intents, gaps, golden, proof, sources, limitedBy } = body;
  const unmet = intents.filter(({ met }) => !met).length;
  // A source that is added, removed or redesigned has a sentence of its own, and its pages are no records.
  const ofSources = body.groups.filter(({ standing, source }) => standing === "sideEffect" && source !== undefined);
  const sideEffects = ofSources.reduce((left, { changes }) => left - changes, counts.sideEffects);
  const harmed = ofSources.reduce((left, { records }) => left - records, counts.distinct.sideEffects);
  const atMoments = body.groups.reduce((sum, { whatIf, changes }) => sum + (whatIf ? changes : 0), 0);
  const withGaps = [...new Set(gaps.map(({ source }) => source))];
  const sentences = [
    changedRecords(body),
    (sideEffects > 0 || ofSources.length === 0) &&
      plural(sideEffects, "side effect") +
        (harmed > 0 && harmed < sideEffects ? ` on ${plural(harmed, "record")}` : "") +
        (atMoments > 0
          ? `, ${atMoments < sideEffects ? `${formatCount(atMoments)} of them ` : ""}only at other dates or times`
          : ""),
    body.madeUp?.some(({ edit }) => edit) && "The old and the new code differ on an edited copy of a page",
    unmet > 0 && `${plural(unmet, "intent")} matched too few or too many records`,
    golden?.broken.length && plural(golden.broken.length, "labelled case now fails", "labelled cases now fail"),
    golden?.notes.length && "The labelled cases changed",
    // The next sentence says it all when no changed line was swept.
    !(proof.changedLines?.total === 0 && proof.changedLines.outside > 0) && describeLines(proof.changedLines),
    describeOutside(body),
    counts.unstable > 0 && `${plural(counts.unstable, "change varies", "changes vary")} from run to run`,
    snapshots.notCompared > 0 &&
      `${formatCount(snapshots.notCompared)} of ${plural(snapshots.planned, "snapshot")} not compared`,
    sources.new.length > 0 && plural(sources.new.length, "new source"),
    sources.removed.length > 0 && `${plural(sources.removed.length, "source")} removed`,
    sources.redesigned.length > 0 && `${plural(sources.redesigned.length, "source")} redesigned`,
    withGaps.length > 0 && `${plural(withGaps.length, "source")} not fully compared (${listSome(withGaps)})`,
    limitedBy.length > 0 && `Partial sweep (${limitedBy.join(" ")})`,
  ];
  return `${sentences.filter(Boolean).join(". ")}.`;
}

function changedRecords({ counts, groups }: ReportBody): string {
  const { records, changed } = counts.distinct;
  // Keyless records are told apart by content, and two old contents can become one new.
  const parts = [`${formatCount(changed)} of ${plural(Math.max(records, changed), "record")} changed`];
  const real = groups.filter(({ standing, whatIf }) => standing !== "unstable" && !whatIf);
  for (const kind of ["failed", "recovered", "reordered"]) {
    const ofKind = real.filter((group) => group.kind === kind);
    const pages = ofKind.reduce((sum, group) => sum + group.records, 0);
    if (pages > 0) parts.push(`${plural(pages, "page")} ${kind}`);
  }
  for (const kind of ["request", "layout"]) {
    const count = real.reduce((sum, group) => sum + (group.kind === kind ? group.records : 0), 0);
    if (count > 0) parts.push(`${plural(count, kind)} changed`);
  }
  if (counts.intended > 0) {
    parts.push(
      real.every(({ standing }) => standing === "intended")
        ? "all intended"
        : `${formatCount(counts.distinct.intended)} as intended`,
    );
  }
  return parts.join(", ");
}

function describeOutside({ proof, outside }: ReportBody): string | undefined {
  const [lines, files] = [proof.changedLines?.outside ?? 0, outside.filter((file) => file.lines === 0).length];
  const parts = [lines > 0 && plural(lines, "changed line"), files > 0 && plural(files, "changed file")].filter(
    Boolean,
  );
  return parts.length > 0 ? `${parts.join(" and ")} not swept` : undefined;
}
