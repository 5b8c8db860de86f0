import type { Command } from "commander";
import { UserError } from "../../core/model/errors.ts";
import { formatCount, plural, shortId, visible } from "../../core/text/words.ts";
import { captureNow } from "../../jobs/operations/sources.ts";
import type { CaptureResult } from "../../jobs/snapshots/capture.ts";
import { printsLines } from "../../report/trial.ts";
import { printJson, remark, withProgress } from "../output.ts";
import { addSeatOptions, withSeat } from "../seat.ts";

export default function addCapture(program: Command): void {
  addSeatOptions(program.command("capture"))
    .description("snapshot sources now; exit 2 if any failed or was quarantined")
    .argument("[source...]", "source ids (default: all that have a url or a run, and are not retired)")
    .option("--json", "print a result for each source")
    .action((ids: string[], flags: { json?: boolean }, command: Command) =>
      withSeat(command, async (seat) => {
        const sources = ids.length > 0 ? ids : undefined;
        const results = await withProgress("Capturing", (onProgress) =>
          seat.perform(captureNow, { sources }, { onProgress }),
        );
        if (results.length === 0) {
          throw new UserError(
            "No source has a url or a run to capture. Add one under `sources`, or use `sweepgate import`.",
          );
        }
        const recorder = results.find(({ recordedWith }) => recordedWith && recordedWith !== "promoted")?.recordedWith;
        if (recorder) remark(`No build is promoted yet, so the requests of ${recorder} were recorded.`);
        if (flags.json) printJson(results);
        else seat.print(describe(results));
        if (results.some((result) => !result.ok)) process.exitCode = 2;
      }),
    );
}

function describe(results: CaptureResult[]): string {
  const width = Math.max(...results.map(({ source }) => source.length));
  const worstLast = results.toSorted((a, b) => Number(b.ok) - Number(a.ok));
  const lines = worstLast.flatMap((result) => [
    `${result.source.padEnd(width)}  ${result.failure ? `${result.failure}, ` : ""}${visible(stateOf(result))}`,
    ...printsLines(result.prints).map(visible),
  ]);
  const pages = results.flatMap((result) => result.pages);
  const quarantined = pages.filter((page) => page.quarantined !== null);
  const failed = results.filter((result) => result.error !== null);
  const good = results.filter((result) => result.ok);
  const doubted = good.filter((result) => result.doubt || result.reachedMaxPages);
  const summary = [
    `Captured ${formatCount(good.length)} of ${plural(results.length, "source")}: ${countsOf(pages)}.`,
    ...(failed.length > 0 ? [`${plural(failed.length, "source")} failed.`] : []),
    ...(quarantined.length > 0 ? [`${plural(quarantined.length, "page")} quarantined.`] : []),
    ...(doubted.length > 0 ? [`${plural(doubted.length, "source")} may have more pages.`] : []),
  ];
  const next = quarantined[0] ? [`Inspect one: sweepgate snapshots show ${shortId(quarantined[0].id)}`] : [];
  return [...lines, "", summary.join(" "), ...next].join("\n");
}

function stateOf({ pages, error, reachedMaxPages, doubt }: CaptureResult): string {
  const bad = pages.find((page) => page.quarantined !== null);
  if (error !== null) return `failed${pages.length > 0 ? ` after ${plural(pages.length, "page")}` : ""}: ${error}`;
  if (bad) return `quarantined ${shortId(bad.id)} ${bad.url}: ${bad.quarantined}`;
  if (doubt) return `${countsOf(pages)}. It may have more pages: ${doubt}`;
  return countsOf(pages) + (reachedMaxPages ? ". Stopped at maxPages; raise it to go further" : "");
}

function countsOf(pages: CaptureResult["pages"]): string {
  const fresh = pages.filter((page) => page.isNew).length;
  return `${plural(pages.length, "page")}, ${formatCount(fresh)} new, ${formatCount(pages.length - fresh)} seen again`;
}
