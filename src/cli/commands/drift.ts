import type { Command } from "commander";
import type { CaptureSummary, Drift } from "../../core/drift/drift.ts";
import { UserError } from "../../core/model/errors.ts";
import { formatInstant } from "../../core/model/time.ts";
import { formatSize } from "../../core/text/size.ts";
import { formatCount, listSome, plural, shortId, visible } from "../../core/text/words.ts";
import type { Context } from "../../jobs/context.ts";
import { currentPromotion } from "../../store/decisions.ts";
import { captureStates, listReadings } from "../../store/readings.ts";
import { withContext } from "../context.ts";
import { print, printJson, remark } from "../output.ts";

export default function addDrift(program: Command): void {
  program
    .command("drift")
    .description("show where a site has moved under the promoted build; exit 2 if any has")
    .argument("[source...]", "source ids, whose latest readings are listed too (default: all)")
    .option("--accept", "make these sources' newest captures the new normal")
    .option("--json", "print the drifts")
    .action((ids: string[], flags: { accept?: boolean; json?: boolean }, command: Command) =>
      withContext(command, async (context) => {
        const { acceptDrift, checkDrift, watchedSources } = await import("../../jobs/snapshots/drift.ts");
        if (flags.accept) {
          if (ids.length === 0) throw new UserError("Name the sources to accept: sweepgate drift --accept SOURCE");
          acceptDrift(context, ids);
          remark(`The newest capture of ${listSome(ids)} is the new normal.`);
        }
        const named = ids.length > 0 ? ids : undefined;
        const drifts = await checkDrift(context, named);
        if (drifts.length > 0) process.exitCode = 2;
        if (flags.json) return printJson(drifts);
        for (const id of ids) printReadings(context, id);
        for (const drift of drifts) print(`${linesOf(drift).map(visible).join("\n")}\n`);
        const captured = watchedSources(context, named).filter(({ id }) =>
          captureStates(context.store, id).some(({ imported }) => !imported),
        );
        printSummary(context, drifts, captured.length);
      }),
    );
}

function printSummary({ store }: Context, drifts: Drift[], captured: number): void {
  const drifted = new Set(drifts.map(({ source }) => source)).size;
  const sources = plural(captured, "captured source");
  if (captured === 0) print("There is no capture to check. Take one with `sweepgate capture`.");
  else print(drifted === 0 ? `No drift in ${sources}.` : `Drift in ${formatCount(drifted)} of ${sources}.`);
  if (currentPromotion(store)) return;
  print("No build is promoted, so records were not counted. Promote one with `sweepgate promote`.");
}

function printReadings({ store }: Context, source: string): void {
  const readings = listReadings(store, source, 10);
  for (const { at, records, drifted } of readings) {
    print(`${source}  ${formatInstant(at)}  ${plural(records, "record").padStart(14)}${drifted ? "  drifted" : ""}`);
  }
  if (readings.length > 0) print("");
}

function linesOf({ source, sentence, wayOut, lastGood, latest }: Drift): string[] {
  return [
    `${source}: ${sentence}`,
    `  last good  ${lastGood ? describe(lastGood) : "none"}`,
    `  newest     ${describe(latest)}`,
    `  ${wayOut}`,
  ];
}

function describe({ at, pages, records, page }: CaptureSummary): string {
  const counts = [plural(pages, "page"), ...(records === null ? [] : [plural(records, "record")])].join(", ");
  const sample = page ? `  ${shortId(page.snapshot)} ${page.status} ${formatSize(page.bytes)} ${page.url}` : "";
  return `${formatInstant(at)}  ${counts}${sample}`;
}
