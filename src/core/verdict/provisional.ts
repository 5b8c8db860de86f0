import { inReviewOrder } from "../compare/groups/grouping.ts";
import { type Build, differingFiles, isScript } from "../model/build.ts";
import { groupBy, union } from "../model/collections.ts";
import type { Plan } from "../model/plan.ts";
import type { PlannedPage, SweptPage } from "../model/planned-page.ts";
import type { Group } from "../model/report.ts";
import { emptyTrace } from "../model/trace.ts";
import { type Confirmation, unconfirmed } from "../proof/confirm.ts";
import { Judgement } from "./judgement.ts";
import { noRulings } from "./rulings.ts";

// What `--watch` says at once after a save. It rests on a few pages and no proof, so it is only ever printed.

const mostPages = 8;
const mostSources = 3;

export interface ProvisionalVerdict {
  verdict: "pass" | "fail";
  sideEffects: Group[];
  snapshots: number;
}

/** A page, and what the baseline did on it. */
export interface KnownPage {
  planned: PlannedPage;
  /** The files in which code ran. */
  ran: string[];
  /** All that its source's run loaded or read, as in `Trace.used`. */
  used: Record<string, string>;
  /** The last sweep found a side effect on it. */
  differed: boolean;
}

/** The pages that ran the saved files or, if none did, that loaded them. And those that differed last time. */
export function nearestPages(pages: readonly KnownPage[], saved: readonly string[]): PlannedPage[] {
  const running = pages.filter(({ ran }) => ran.some((file) => saved.includes(file)));
  const loading = () => pages.filter(({ used }) => saved.some((file) => Object.hasOwn(used, file)));
  const near = (running.length > 0 ? running : loading()).sort(
    (a, b) => Number(b.differed) - Number(a.differed) || b.planned.capturedAt - a.planned.capturedAt,
  );
  if (near.length === 0) return [];
  const differing = pages.filter(({ differed }) => differed);
  const bySource = [...groupBy(union(near, differing), ({ planned }) => planned.page.source).values()];
  const sources = bySource.slice(0, mostSources);
  return sources.flatMap((own) => own.slice(0, Math.floor(mostPages / sources.length)).map(({ planned }) => planned));
}

/** Whether a process that has loaded one build becomes the other by taking the new text of some scripts. */
export function differsOnlyInScripts(one: Build, other: Build): boolean {
  const isScriptOfBoth = (name: string) => isScript(name) && one.code.includes(name) && other.code.includes(name);
  const packagesOf = ({ ref: { origin } }: Build) => origin.kind === "dir" && origin.modules;
  return packagesOf(one) === packagesOf(other) && differingFiles(one, other).every(isScriptOfBoth);
}

/** Undefined where no page could be compared. `confirmation` is the last sweep's, and says what varies by itself. */
export function provisionalVerdict(
  plan: Plan,
  pages: readonly SweptPage[],
  confirmation: Confirmation = unconfirmed,
): ProvisionalVerdict | undefined {
  // Whether two errors are the same depends on how the lines have moved, which only a sweep works out.
  const compared = pages.filter(({ baseline, candidate }) =>
    [baseline, candidate].some(({ outcome }) => outcome.kind === "records"),
  );
  if (compared.length === 0) return undefined;
  const judgement = new Judgement(plan, {
    traces: { baseline: emptyTrace(), candidate: emptyTrace() },
    code: { lines: [], untraced: [], unparsable: [], stamps: {}, dependenciesChanged: false, hunks: {} },
    untracedCode: [],
    uninstalled: [],
    isUnedited: false,
    confirmation: { ...confirmation, selfDifferences: [] },
    rulings: noRulings,
    golden: null,
  });
  for (const page of compared) judgement.add(page);
  const groups = inReviewOrder(judgement.grouping.tallies().map((tally) => tally.group([])));
  const sideEffects = groups.filter(({ standing }) => standing === "sideEffect");
  return { verdict: sideEffects.length > 0 ? "fail" : "pass", sideEffects, snapshots: compared.length };
}
