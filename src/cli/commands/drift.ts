import type { Command } from "commander";
import { type CaptureSummary, type Drift, exampleLines } from "../../core/drift/drift.ts";
import { leastItems } from "../../core/drift/statistics.ts";
import { leastHistory } from "../../core/drift/usual.ts";
import { groupBy } from "../../core/model/collections.ts";
import { UserError } from "../../core/model/errors.ts";
import { formatInstant } from "../../core/model/time.ts";
import { seatedText } from "../../core/text/seat.ts";
import { formatSize } from "../../core/text/size.ts";
import { formatCount, listSome, plural, shortId, visible } from "../../core/text/words.ts";
import { acceptCaptures, readDrift } from "../../jobs/operations/sources.ts";
import { print, printJson, remark } from "../output.ts";
import { addSeatOptions, withSeat } from "../seat.ts";

type Checked = Awaited<ReturnType<typeof readDrift.run>>;
type Reading = Checked["readings"][number][number];

interface Flags {
  accept?: boolean;
  capture?: string;
  json?: boolean;
}

export default function addDrift(program: Command): void {
  addSeatOptions(program.command("drift"))
    .description("show where a site has moved under the promoted build; exit 2 if any has")
    .argument("[source...]", "source ids, whose latest readings are listed too (default: all)")
    .option("--accept", "make these sources' newest captures the new normal")
    .option("--capture <id>", "with --accept, the capture to accept in place of the newest")
    .option("--json", "print the drifts")
    .action((ids: string[], flags: Flags, command: Command) =>
      withSeat(command, async (seat) => {
        const capture = captureToAccept(ids, flags);
        const accepted = flags.accept ? (await seat.perform(acceptCaptures, { source: ids, capture })).accepted : [];
        for (const [index, { id, at }] of accepted.entries()) {
          remark(`Capture ${id} of ${ids[index]}, taken at ${formatInstant(at)}, is the new normal.`);
        }
        const checked = await seat.perform(readDrift, { source: ids.length > 0 ? ids : undefined });
        const drifts = checked.drifts.map((drift) => ({ ...drift, wayOut: seatedText(drift.wayOut, seat.seating) }));
        if (drifts.length > 0) process.exitCode = 2;
        const quiet = checked.captured.filter(({ id }) => !drifts.some(({ source }) => source === id));
        const limits = limitsOfCheck(checked, quiet);
        if (flags.json) {
          for (const line of limits) seat.remark(line);
          return printJson(drifts);
        }
        for (const readings of checked.readings) printReadings(readings);
        for (const [, ofSource] of groupBy(drifts, ({ source }) => source)) {
          seat.print(`${linesOf(ofSource).map(visible).join("\n")}\n`);
        }
        for (const line of [headline(checked.captured.length, quiet.length), ...limits]) seat.print(line);
      }),
    );
}

function captureToAccept(ids: string[], { accept, capture }: Flags): number | undefined {
  if (accept && ids.length === 0) throw new UserError("Name the sources to accept: sweepgate drift --accept SOURCE");
  if (capture === undefined) return undefined;
  if (accept && ids.length === 1 && /^\d+$/.test(capture)) return Number(capture);
  throw new UserError(
    "--capture takes a capture's number, for one source: sweepgate drift --accept SOURCE --capture 12",
  );
}

function headline(captured: number, quiet: number): string {
  if (captured === 0) return "There is no capture to check. Take one with `sweepgate capture`.";
  const sources = plural(captured, "captured source");
  return quiet === captured ? `No drift in ${sources}.` : `Drift in ${formatCount(captured - quiet)} of ${sources}.`;
}

/** What the check could not tell of the sources in which it found nothing. */
function limitsOfCheck({ isPromoted }: Checked, quiet: Checked["captured"]): string[] {
  if (!isPromoted) {
    return ["No build is promoted, so records were not counted. Promote one with `sweepgate promote`."];
  }
  const where = (fits: (reading: Reading) => boolean) =>
    quiet.filter(({ reading }) => reading && fits(reading)).map(({ id }) => id);
  const unread = quiet.filter(({ reading }) => !reading).map(({ id }) => id);
  const young = where(({ history }) => (history ?? 0) < leastHistory);
  const small = where(({ records }) => records < leastItems).filter((id) => !young.includes(id));
  const line = (sources: string[], why: string) => (sources.length > 0 ? [`${why}: ${listSome(sources, 5)}.`] : []);
  return [
    ...line(unread, "Not read by the promoted build"),
    ...line(
      young,
      `Too little history to rule drift out, with fewer than ${leastHistory} good captures before the newest`,
    ),
    ...line(small, `Too few records, under ${leastItems}, to tell a wrong status from a sell-out`),
  ];
}

function printReadings(readings: Reading[]): void {
  for (const { source, capture, at, records, drifted } of readings) {
    const count = plural(records, "record").padStart(14);
    print(`${source}  ${formatInstant(at)}  ${count}  capture ${capture}${drifted ? "  drifted" : ""}`);
  }
  if (readings.length > 0) print("");
}

/** One source's drifts, which share their captures and often their way out. */
function linesOf(drifts: Drift[]): string[] {
  const [{ lastGood, latest }] = drifts as [Drift];
  return [
    ...drifts.flatMap(({ source, sentence, examples }) => [
      `${source}: ${sentence}`,
      ...exampleLines(examples).map((line) => `    ${line}`),
    ]),
    `  last good  ${lastGood ? describe(lastGood) : "none"}`,
    `  newest     ${describe(latest)}`,
    ...new Set(drifts.map(({ wayOut }) => `  ${wayOut}`)),
  ];
}

function describe({ at, pages, records, page }: CaptureSummary): string {
  const counts = [plural(pages, "page"), ...(records === null ? [] : [plural(records, "record")])].join(", ");
  const sample = page ? `  ${shortId(page.snapshot)} ${page.status} ${formatSize(page.bytes)} ${page.url}` : "";
  return `${formatInstant(at)}  ${counts}${sample}`;
}
