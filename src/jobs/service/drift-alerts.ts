import { type CaptureSummary, type Drift, type DriftKind, exampleLines } from "../../core/drift/drift.ts";
import type { CaptureFailure } from "../../core/drift/failure.ts";
import type { Problem } from "../../core/drift/incident.ts";
import type { Alert } from "../../core/model/alert.ts";
import { groupBy } from "../../core/model/collections.ts";
import { formatInstant } from "../../core/model/time.ts";
import { describeResult, isSameBreakage, type Repair, whyNoRepair } from "../../core/repair/repair.ts";
import { formatSize } from "../../core/text/size.ts";
import { clip, listSome, minuteOf, plural, shortId } from "../../core/text/words.ts";
import { enqueueJob } from "../../store/jobs.ts";
import { createRepair, lastRepairOf } from "../../store/repairs.ts";
import { alertOnIncidents } from "./incidents.ts";
import type { Service } from "./service.ts";

/** Up to this many drifts of a kind are each shown. Of more, one stands for all. */
const mostShown = 3;

const kindWords: Record<DriftKind | CaptureFailure, string> = {
  down: "went down",
  blocked: "blocked the capture",
  changed: "changed",
  captureFailed: "cannot be captured",
  quarantined: "gave a page that is quarantined",
  threw: "made the parser fail",
  recordsFell: "gave far fewer records",
  fieldEmptied: "left a field empty",
  valuesShifted: "gave values unlike the usual ones",
  valueVanished: "no longer gave a usual value",
  valuesInvalid: "gave invalid values",
  ruleBroken: "broke a rule under expect",
};

/** Tells what is news in a check of these sources, in one message for all. */
export function alertOnDrifts(service: Service, sources: string[], drifts: Drift[]): void {
  const faults = drifts.map((drift) => ({ ...drift, subject: drift.source }));
  alertOnIncidents<Drift & Problem>(
    service,
    "drift",
    { subjects: sources, faults },
    {
      faulty: (drifts) => withRepairs(service, drifts),
      recovered: recoveryAlert,
      takeUp: (fresh) => startRepair(service, fresh),
    },
  );
}

/** Sources that break in one check share a repair, and each breakage gets one. Returns the drifts that start none. */
function startRepair<Fault extends Drift>(service: Service, fresh: Fault[]): Fault[] {
  const { config, store } = service;
  const taken = config.repair ? fresh.filter((drift) => !whyNoRepair(drift) && !repairOf(service, drift)) : [];
  if (taken.length > 0) enqueueJob(store, { kind: "repair", subject: String(createRepair(store, taken)) });
  return fresh.filter((drift) => !taken.includes(drift));
}

function repairOf({ store }: Service, drift: Drift): Repair | undefined {
  const repair = lastRepairOf(store, drift.source);
  return repair?.drifts.some((own) => isSameBreakage(own, drift)) ? repair : undefined;
}

/** A reminder says that a repair waits. */
function withRepairs(service: Service, drifts: Drift[]): Alert {
  const alert = driftAlert(drifts);
  const repair = drifts
    .map((drift) => repairOf(service, drift))
    .find((one) => one?.result && one.result.state !== "failed");
  if (!repair?.result || repair.result.state === "failed") return alert;
  const summary = `${alert.summary}\n${describeResult({ ...repair, at: Date.now() }, repair.result)} It waits on ${repair.result.branch}.`;
  return { ...alert, summary, path: `/sweeps/${repair.result.sweep}` };
}

export function driftAlert(drifts: Drift[]): Alert {
  const kinds = [...groupBy(drifts, ({ failure, kind }) => failure ?? kind)];
  const lines = kinds.map(([kind, like]) => {
    const sources = sourcesOf(like);
    return `${plural(sources.length, "source")} ${kindWords[kind]}: ${listSome(sources, 10)}.`;
  });
  const shown = kinds.flatMap(([, like]) => (like.length > mostShown ? like.slice(0, 1) : like));
  // Sources that fail alike get their advice once.
  const advised = kinds.flatMap(([, like]) =>
    like[0]?.failure ? like.slice(0, 1) : like.filter((one) => shown.includes(one)),
  );
  const waysOut = new Map(advised.slice(0, 2 * mostShown).map((drift) => [drift.wayOut, stepOf(drift)]));
  const [first, other] = sourcesOf(drifts);
  return {
    title: `Drift: ${nameOf(sourcesOf(drifts))}`,
    summary: lines.join("\n"),
    details: shown.map(driftDetail),
    commands: [...waysOut.values(), ["See every drift", "sweepgate drift"]],
    path: other === undefined ? `/sources/${first}` : "/sources",
  };
}

function recoveryAlert(sources: string[]): Alert {
  return { title: `Recovered: ${nameOf(sources)}`, summary: `No more drift in ${listSome(sources, 10)}.` };
}

function driftDetail({ source, sentence, examples, lastGood, latest }: Drift) {
  return {
    heading: `${source}: ${sentence}`,
    lines: [...exampleLines(examples), ...captureLines("last good", lastGood), ...captureLines("now", latest)],
  };
}

/** A way out is advice that leads up to a command. */
function stepOf({ source, wayOut }: Drift): [purpose: string, command: string] {
  const start = wayOut.lastIndexOf(": sweepgate ");
  return [`${source}: ${wayOut.slice(0, start)}`, wayOut.slice(start + 2)];
}

function captureLines(label: string, capture: CaptureSummary | null): string[] {
  if (!capture) return [`${label.padEnd(10)} never`];
  const { at, pages, records, page } = capture;
  const counts = plural(pages, "page") + (records === null ? "" : `, ${plural(records, "record")}`);
  const place = page && `${shortId(page.snapshot)}  ${page.status}  ${formatSize(page.bytes)}  ${clip(page.url, 150)}`;
  return [`${label.padEnd(10)} ${minuteOf(formatInstant(at))}  ${counts}`, ...(place ? [" ".repeat(11) + place] : [])];
}

function sourcesOf(drifts: Drift[]): string[] {
  return [...new Set(drifts.map(({ source }) => source))];
}

function nameOf(sources: string[]): string {
  return sources.length === 1 ? String(sources[0]) : plural(sources.length, "source");
}
