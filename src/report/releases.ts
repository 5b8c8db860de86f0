import { describePatch, type ReleaseView, releasedName, releaseNames, type Target } from "../core/release/release.ts";
import { minuteOf, visible } from "../core/text/words.ts";

const targetNames: Record<Target, string> = { changeSet: "change set", ref: "ref", webhook: "webhook" };

/** An entry of `sweepgate releases`. */
export function releaseEntry(release: ReleaseView): string {
  const { number, kind, at, by, state, sweep, reason, patch } = release;
  const facts = [minuteOf(at), kind, releasedName(release), by && `by ${by}`, state !== "past" && `(${state})`];
  const origin = sweep ? `Sweep ${sweep}${reason ? `, by override: ${reason}` : "."}` : reason && `Reason: ${reason}`;
  const details = [
    origin || "Pinned as the first baseline.",
    ...undoneLines(release),
    ...(patch && (sweep || reason) ? [`Patch: ${describePatch(patch)}.`, ...patch.notes] : []),
    ...owedLines(release),
  ];
  const lines = [`${number}  ${facts.filter(Boolean).join("  ")}`, ...details.map((line) => `   ${line}`)];
  return lines.map(visible).join("\n");
}

/** What `promote` and `rollback` say of the release that they made. */
export function releaseSummary(release: ReleaseView): string[] {
  const { number, patch, deliveries } = release;
  const delivered = deliveries.flatMap(({ target, done }) => (done && target !== "changeSet" ? `the ${target}` : []));
  return [
    ...undoneLines(release),
    ...(patch ? [`Its patch has ${describePatch(patch)}: sweepgate releases patch ${number}`, ...patch.notes] : []),
    ...(delivered.length > 0 ? [`Delivered to ${delivered.join(" and ")}.`] : []),
    ...owedLines(release),
  ].map(visible);
}

export function owedLines({ deliveries }: ReleaseView): string[] {
  return deliveries.flatMap(({ target, done, error }) =>
    done ? [] : `The ${targetNames[target]} is still owed. ${error ?? "The daemon delivers it."}`.split("\n"),
  );
}

function undoneLines({ undoes }: ReleaseView): string[] {
  return undoes.length > 0 ? [`It undoes ${releaseNames(undoes)}, whose approvals are withdrawn.`] : [];
}
