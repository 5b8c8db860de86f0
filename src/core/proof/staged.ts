import type { Page } from "../model/page.ts";
import type { Check } from "../model/report.ts";
import type { PageResult } from "../model/run.ts";
import type { Side } from "../model/side.ts";
import { formatInstant } from "../model/time.ts";
import type { Trace } from "../model/trace.ts";
import { cleanlyStaged } from "../text/phrases.ts";
import { listSome } from "../text/words.ts";

/** How a process was not set up for its page, if it was not, with the way out. */
export function stagingFault(page: Pick<Page, "now" | "timezone">, staged: PageResult["staged"]): string | undefined {
  if (staged?.ignoredPage) {
    return (
      "A parser gave records though it never took its page, so they come from elsewhere. Hand it `page.text`. " +
      "If it fetches through a browser or another program, record it instead: `sweepgate init -- COMMAND`."
    );
  }
  if (!staged || (staged.now === page.now && sameZone(staged.timezone, page.timezone))) return undefined;
  const had = Number.isFinite(staged.now) ? formatInstant(staged.now) : "no valid time";
  return (
    `A parser ran at ${had} in ${staged.timezone}, not ${formatInstant(page.now)} in ${page.timezone}. ` +
    "Remove what replaces Date or sets TZ in the parser or the adapter."
  );
}

interface Packages {
  /** Changed lists of packages that nothing installs. */
  uninstalled?: readonly string[];
  dependenciesChanged?: boolean;
}

/** Did each side run its own code, at the snapshot's instant and in its zone? */
export function proveStaged(
  traces: Record<Side, Trace>,
  stagingFault: string | undefined,
  { uninstalled = [], dependenciesChanged = false }: Packages = {},
): Check {
  const foreign = [...new Set([...traces.baseline.foreign, ...traces.candidate.foreign])];
  if (foreign.length > 0) {
    const detail =
      `Parser code was loaded from outside its build (${listSome(foreign)}), so both sides may have run the same ` +
      "code. Load it with build.import, or leave it out of `parser.include` if it is the adapter's own.";
    return { ok: false, detail };
  }
  if (dependenciesChanged && !traces.candidate.ranBuild) {
    const detail =
      "Dependencies changed, but the adapter loaded nothing from the build. Load the parser with build.import.";
    return { ok: false, detail };
  }
  if (uninstalled.length > 0) {
    const detail =
      `${listSome(uninstalled)} changed, but the install did not follow it, so the builds did not run the packages that ` +
      "it lists. Give each build its own: leave `parser.install` out, and start `parser.command` with .venv/bin/python.";
    return { ok: false, detail };
  }
  const unfetched = [...new Set([traces.baseline, traces.candidate].flatMap((trace) => trace.unfetched ?? []))];
  if (unfetched.length > 0) {
    const detail =
      `The parser read ${listSome(unfetched)}, of which the build has only what Git LFS or git-crypt commits. ` +
      "Sweep two checkouts that hold the content: --baseline dir:OLD --candidate dir:NEW";
    return { ok: false, detail };
  }
  if (stagingFault) return { ok: false, detail: stagingFault };
  const loose = notPinned(traces);
  const elsewhere = [traces.baseline, traces.candidate].find(({ incomplete }) =>
    /process|thread/.test(`${incomplete}`),
  );
  const withheld = withheldNote([traces.baseline, traces.candidate]);
  const doubts = [
    ...(loose.length > 0 ? [`Not pinned: ${loose.join(", ")}.`] : []),
    ...(elsewhere ? [`The parser started ${elsewhere.incomplete}, which saw the real clock.`] : []),
    ...(withheld ? [withheld] : []),
  ];
  const onHooks = traces.candidate.hooksOnly ? " With no namespace here, only hooks closed the network." : "";
  return { ok: true, detail: (doubts.join(" ") || cleanlyStaged) + onHooks };
}

export function withheldNote(traces: readonly Trace[]): string | undefined {
  const names = [...new Set(traces.flatMap(({ withheld = [] }) => withheld))];
  if (names.length === 0) return undefined;
  return `The parser looked for ${listSome(names, 8)}, which this server keeps from it. Name what it needs in parser.env.`;
}

export function notPinned(traces: Record<Side, Trace>): string[] {
  return [...new Set([...traces.baseline.notPinned, ...traces.candidate.notPinned])];
}

/** A zone can have two names, as Asia/Kolkata and Asia/Calcutta do. */
function sameZone(a: string, b: string): boolean {
  const known = (timeZone: string) => new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  try {
    return a === b || known(a) === known(b);
  } catch {
    return false;
  }
}
