import type { CommandLine, Finding, FindingCode } from "../model/finding.ts";
import { verdictOfFinding } from "../model/finding.ts";
import type { Gap, IntentResult, MadeUpCase, NewSource } from "../model/report.ts";
import type { CodeDoubt } from "../proof/exercised.ts";
import { gapSubject } from "../proof/gaps.ts";
import { entriesFor } from "../proof/not-swept.ts";
import type { SharedState } from "../proof/together.ts";
import { doubtId } from "../proof/waivers.ts";
import { acceptCommand, sweepAgain, sweepgate } from "../text/commands.ts";
import { sameItemsWords } from "../text/phrases.ts";
import { listSome, plural, shortId } from "../text/words.ts";
import type { MisreadDoubt } from "./redesign.ts";
import type { ReportBody } from "./verdict.ts";

/** Why a sweep ended before it compared anything, or has nothing to say though it did. */
export interface Stop {
  code: "noSnapshots" | "noneAffected" | "nothingToCompare" | "baselineBroken" | "candidateBroken";
  detail?: string;
}

const mostGoldenFindings = 2;
const mostCasesShown = 4;

const stops: Record<Stop["code"], { headline: string; wayOut: string }> = {
  noSnapshots: {
    headline: "There are no snapshots to sweep.",
    wayOut: "Capture or import some, list saved pages in a source's `files`, or widen the flags that choose them.",
  },
  noneAffected: {
    headline: "The change can affect no snapshot.",
    wayOut: "Capture a page that runs it, or sweep without --affected.",
  },
  nothingToCompare: {
    headline: "The parser has not changed.",
    wayOut: "Edit it first or, if your change is committed, name a commit before it with --baseline.",
  },
  baselineBroken: {
    headline: "The old code cannot be built or loaded.",
    wayOut: "Correct `parser.install` or the adapter, or name another commit with --baseline.",
  },
  candidateBroken: { headline: "The new code cannot be built or run.", wayOut: "Sweep again once that is mended." },
};

export function stopHeadline({ code }: Stop): string {
  return stops[code].headline;
}

export function stopFinding({ code, detail }: Stop, report: ReportBody): Finding {
  const { headline, wayOut } = stops[code];
  const { commit } = report.baseline;
  const next: Partial<Record<Stop["code"], CommandLine[]>> = {
    noSnapshots: report.partial ? [] : [sweepgate("capture")],
    nothingToCompare: commit ? [sweepAgain(report, `${commit.slice(0, 12)}~1`)] : [],
  };
  return finding(code, [headline, detail, wayOut].filter(Boolean).join(detail ? "\n" : " "), { next: next[code] });
}

/** All that keeps a sweep that compared its pages from passing, the failures first. */
export function findingsOf(report: ReportBody, doubts: readonly CodeDoubt[]): Finding[] {
  const all = [
    ...changeFindings(report),
    ...momentFindings(report),
    ...report.sources.new.flatMap((source) => newSourceFinding(source, report)),
    ...report.intents.filter(({ met }) => !met).map(unmetFinding),
    ...goldenFindings(report),
    ...proofFindings(report),
    ...doubts.map((doubt) => codeFinding(doubt, report)),
    ...report.gaps.filter(({ matters }) => matters).map((gap) => gapFinding(gap, report)),
  ];
  return [...all.filter(({ verdict }) => verdict === "fail"), ...all.filter(({ verdict }) => verdict !== "fail")];
}

function finding(
  code: FindingCode,
  message: string,
  more: { source?: string; next?: CommandLine[]; id?: string } = {},
): Finding {
  const { source = null, next = [], id } = more;
  return { code, verdict: verdictOfFinding[code], source, message, next, ...(id && { id }) };
}

function changeFindings(report: ReportBody): Finding[] {
  const open = report.groups.filter(({ standing }) => standing === "sideEffect");
  const ordinary = open.filter(({ source, whatIf }) => source === undefined && !whatIf);
  const ofSources = open.flatMap(({ id, kind, source }) => {
    // A new source that is not sound has a finding of its own.
    if (source === undefined || report.sources.new.some((one) => one.source === source && one.faults[0])) return [];
    const more = { source, id, next: [sweepgate("show", report.id, id), acceptCommand(report, id)] };
    if (kind === "sourceRemoved")
      return finding(kind, `The new code no longer reads ${source}. Accept that, or bring its parser back.`, more);
    if (kind === "added")
      return finding("sourceAdded", `${source} is new, so nothing can check its records. Read them, and accept.`, more);
    const redesign = report.sources.redesigned.find((one) => one.source === source);
    const message = `The new code follows a redesign of ${source}. ${redesign ? sameItemsWords(redesign.inBoth) : ""}If the records are right, accept that.`;
    return finding("redesigned", message, more);
  });
  const [first] = ordinary;
  if (!first) return ofSources;

  const count = ordinary.reduce((sum, { changes }) => sum + changes, 0);
  const [source, another] = new Set(ordinary.flatMap(({ sources }) => sources.map(({ source }) => source)));
  const acceptable = ordinary.find(({ erratic }) => !erratic);
  const next = [sweepgate("show", report.id, first.id), ...(acceptable ? [acceptCommand(report, acceptable.id)] : [])];
  const message = `${plural(count, "change has", "changes have")} not been accepted. Mend the parser, or accept what is wanted.`;
  return [finding("sideEffects", message, { source: another ? undefined : source, next }), ...ofSources];
}

/** No stored page shows these, so each group has its own finding, with a case to check. */
function momentFindings(report: ReportBody): Finding[] {
  return (report.madeUp ?? []).flatMap(({ group, source, sentence, replay }) => {
    if (group === undefined) return [];
    const message = `The old and the new code differ at another moment, on a page of ${source}. ${sentence} Mend the parser, or accept that.`;
    return finding("sideEffects", message, { source, next: [replay, acceptCommand(report, group)] });
  });
}

function newSourceFinding({ source, faults }: NewSource, report: ReportBody): Finding[] {
  const [first] = faults;
  if (!first) return [];
  const message = `The new source ${source} is not sound: ${listSome(faults.map(({ fault }) => fault))}. Mend its parser.`;
  return [
    finding("newSourceBroken", message, {
      source,
      next: [sweepgate("show", report.id, "--snapshot", shortId(first.snapshot))],
    }),
  ];
}

function unmetFinding({ id, matched, expected }: IntentResult): Finding {
  const wayOut =
    matched === 0
      ? "Check that the fix works and that a snapshot shows it, or correct or remove the intent."
      : "Check those records, then correct its `count`.";
  return finding(
    "intentUnmet",
    `The intent \`${id}\` is unmet: it matched ${plural(matched, "record")} and expects ${expected}. ${wayOut}`,
  );
}

function goldenFindings({ golden }: ReportBody): Finding[] {
  const { broken = [], reasons = [], cases = {} } = golden ?? {};
  const findings = broken.slice(0, mostGoldenFindings).map((id, index) => {
    const repin = sweepgate("golden", "repin", id, "--set", "FIELD=VALUE", "--reason", "WHY");
    return finding("goldenBroken", reasons[index] ?? "", { source: cases[id]?.source, next: [repin] });
  });
  if (broken.length <= mostGoldenFindings) return findings;
  const message = `The candidate breaks ${plural(broken.length - mostGoldenFindings, "more golden case")}.`;
  return [...findings, finding("goldenBroken", message, { next: [sweepgate("golden", "eval")] })];
}

function proofFindings({ proof: { complete, staged, canary }, gaps }: ReportBody): Finding[] {
  const next = gaps
    .slice(0, 1)
    .flatMap(({ kind, source }) => (kind === "neverCaptured" ? [] : [sweepgate("try", source)]));
  return [
    ...(complete.ok ? [] : [finding("incomplete", complete.detail, { next })]),
    ...(staged.ok ? [] : [finding("notStaged", staged.detail)]),
    ...(canary.ok ? [] : [finding("canaryLost", canary.detail)]),
  ];
}

function codeFinding(doubt: CodeDoubt, report: ReportBody): Finding {
  const { code, file, source, cases = [] } = doubt;
  const next = distinctCases(cases)
    .slice(0, mostCasesShown)
    .map(({ replay }) => replay);
  if (code === "syntaxError" || code === "notLoaded" || code === "undefinedName")
    return finding(code, describeDoubt(doubt), { source, next });
  const id = doubtId({ code: "untested", subject: file });
  const notSwept = doubt.untested && entriesFor(doubt.untested);
  const always = notSwept ? " If the scrape never uses it, accept with --always." : "";
  const found = finding(code, describeDoubt(doubt) + always, {
    source,
    id,
    next: [...next, acceptCommand(report, id)],
  });
  return { ...found, ...(notSwept && { notSwept }) };
}

export function describeDoubt({ code, why, file, places = [], functions = [], cases = [] }: CodeDoubt): string {
  const within = functions.length > 0 ? ` (in ${listSome(functions)})` : "";
  const untested = `No compared page runs or uses this part of the change to ${file}, not even an edited copy of one: ${listSome(places, 5)}${within}.`;
  const shown = describeCases(cases);
  const sentences = {
    untested: {
      notLoaded: `${file} changed, and no page loads it. Add a page that runs it, or accept it untested.`,
      notApplied: `${file} changed, and the build did not apply it. Set a \`parser.install\` that does, or accept it untested.`,
      notRun: `${untested} Add a page that does, or accept it untested.`,
    }[why ?? "notRun"],
    whatIf: `No stored page shows what the change to ${file} does.${shown}${places.length > 0 ? ` ${untested}` : ""} Mend the parser, or accept that.`,
    undefinedName: `${file} uses a name that is not defined${places.length > 0 ? `: ${listSome(places)}` : ""}.${shown} Define it, or correct its spelling.`,
    syntaxError: `${file} does not parse, and no page would have shown that. Mend its syntax.`,
    notLoaded: `Parser code changed (${file}), and none of it was loaded. Check that the adapter reaches it through build.import.`,
  };
  return sentences[code];
}

/** One `accept` clears them all, so a person must see more than the first. */
function describeCases(all: readonly MadeUpCase[]): string {
  const cases = distinctCases(all);
  if (cases.length === 0) return "";
  const shown = cases.slice(0, mostCasesShown);
  const from = listSome([...new Set(shown.map(({ source }) => source))]);
  const origin =
    shown.length === 1
      ? `That is a made-up page, from one of ${from}.`
      : `Those are made-up pages, from ones of ${from}.`;
  const rest =
    cases.length > shown.length ? [`\`madeUp\` in report.json has ${cases.length - shown.length} more.`] : [];
  return ["", ...shown.map(({ sentence }) => sentence), origin, ...rest].join(" ");
}

/** Two pages may have been cut down to the same edit. */
function distinctCases(cases: readonly MadeUpCase[]): MadeUpCase[] {
  return [...new Map(cases.map((one) => [one.sentence, one])).values()];
}

function gapFinding(gap: Gap, report: ReportBody): Finding {
  const { source, kind, detail, because } = gap;
  const retire = "or mark it `retired: REASON`";
  const [look, capture] = [sweepgate("try", source), sweepgate("capture", source)];
  const ways: Record<Gap["kind"], [string, ...CommandLine[]]> = {
    empty: [`Mend its parser, set \`allowEmpty: true\`, ${retire}.`, look],
    mostlyNotCompared: ["Mend its parser, or quarantine the pages that are no listing.", sweepgate("show", report.id)],
    quarantined: [`Capture it again, give it a \`mustMatch\` that the new pages hold, ${retire}.`, capture],
    captureFailed: [`Capture it again, ${retire}.`, capture],
    neverCaptured: ["Capture it.", capture],
    unanswered: wayToAnswers(gap, capture),
    unreadable: ["Give that class a `toJSON`, or have the adapter return plain data.", look],
    unstable: ["Make the parser give the same value each time, or list the field under `compare.ignore`."],
  };
  const [wayOut, ...next] = ways[kind];
  const output = gap.prints ? ` Its last output was "${gap.prints}".` : "";
  const id = doubtId({ code: "gap", subject: gapSubject(gap) });
  const message = `${source} has a gap: ${detail}. It matters because ${because}.${output} ${wayOut}`;
  return finding("gap", message, { source, id, next: [...next, acceptCommand(report, id)] });
}

function wayToAnswers({ isProgram, requests = [] }: Gap, capture: CommandLine): [string, ...CommandLine[]] {
  if (requests.every(({ method }) => method === "CONNECT")) {
    return isProgram
      ? ["Only HTTP is recorded. For a database, have `run` start a scratch one and print its rows."]
      : [
          "An adapter is answered over plain HTTP clients only. Record the whole scraper instead: `sweepgate init -- COMMAND`.",
        ];
  }
  return isProgram
    ? ["Record it again, which also fetches what your change asks for.", capture]
    : ["Set `record: true` on it and capture again, or answer the requests under `responses`."];
}

export function rolledBackFinding(release: number, report: ReportBody): Finding {
  const id = doubtId({ code: "rolledBack", subject: `release ${release}` });
  const message =
    `Release ${release} was undone, and the candidate holds its change, or a part of it. ` +
    "What was approved for it is withdrawn. Revert it, or accept it anew.";
  return finding("rolledBack", message, { id, next: [acceptCommand(report, id)] });
}

export function sharedStateFinding(shared: SharedState, report: ReportBody): Finding {
  const { source, after, example, others, isProgram } = shared;
  const id = doubtId({ code: "sharedState", subject: after });
  const when = source === after ? `${source} a second time` : `${source} after ${after}`;
  const more = others.length > 0 ? ` The records of ${listSome(others)} differ too.` : "";
  const seen = isProgram
    ? `When ${source} runs a second time, beside the files of its first run, ${example}. In one run, the builds do not differ in that way.`
    : `When one process parses ${when}, ${example}. Alone, the builds do not differ in that way, so the code keeps something between pages.`;
  const message = `${seen}${more} Mend that, or accept it. If production starts afresh for each ${isProgram ? "run" : "source"}, set \`parser.isolated: true\`.`;
  return finding("sharedState", message, { source, id, next: [acceptCommand(report, id)] });
}

export function misreadFinding({ source, subject, sentence }: MisreadDoubt, report: ReportBody): Finding {
  const id = doubtId({ code: "misread", subject });
  const message = `${sentence} Mend the parser or, if the new page does say that, accept it.`;
  return finding("misread", message, { source, id, next: [acceptCommand(report, id)] });
}

/** `entry` is as the config has it. */
export function notSweptFinding(entry: string, report: ReportBody): Finding {
  const id = doubtId({ code: "notSwept", subject: entry });
  const message = `The candidate adds ${entry} to \`parser.notSwept\`, so later changes to that code will stop no sweep. Accept that, or take it out.`;
  return finding("notSwept", message, { id, next: [acceptCommand(report, id)] });
}
