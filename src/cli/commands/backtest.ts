import type { Command } from "commander";
import { groupBy } from "../../core/model/collections.ts";
import { entryText, suggestEntries } from "../../core/proof/not-swept.ts";
import { commandText } from "../../core/text/commands.ts";
import { clip, plural, shortId, visible } from "../../core/text/words.ts";
import type { BacktestRow } from "../../jobs/sweep/backtest.ts";
import { backtest } from "../../jobs/sweep/backtest.ts";
import { indent, verdictWord } from "../../report/terminal.ts";
import { withContext } from "../context.ts";
import { interruptSignal } from "../interrupt.ts";
import { print, remark } from "../output.ts";
import { colors } from "../sweep-output.ts";

const mostFindings = 5;

export default function addBacktest(program: Command): void {
  program
    .command("backtest")
    .description(
      "Sweep each first-parent commit of a range against its parent, with that commit's fixtures.\n" +
        "It promotes nothing and leaves no history. It exits with 0 whatever the verdicts, and with 1 for a bad range.",
    )
    .argument("<range...>", "OLD..NEW, such as HEAD~30..HEAD")
    .option("--json", "print a line of JSON for each commit")
    .action((ranges: string[], flags: { json?: boolean }, command: Command) =>
      withContext(command, async (context) => {
        const signal = interruptSignal();
        const rows: BacktestRow[] = [];
        for (const range of ranges) {
          for await (const row of backtest(context, range, signal)) {
            print(flags.json ? JSON.stringify(row) : rowText(row));
            rows.push(row);
          }
        }
        (flags.json ? remark : print)(tallyOf(rows.filter(({ commit }) => commit !== null)));
        for (const line of suggestionsFor(rows)) (flags.json ? remark : print)(visible(line));
        if (rows.some(({ commit }) => commit === null)) process.exitCode = 1;
      }),
    );
}

function rowText({ commit, subject, verdict, headline, changes, findings }: BacktestRow): string {
  const word = verdict === "error" ? colors.bold("ERROR") : verdictWord(verdict, colors);
  const others = findings.filter(({ code }) => code !== "sideEffects" && verdict !== "error");
  const reasons = [
    ...changes,
    ...others.map(({ code, message }) => `${code}: ${message.replace(headline, "").trim()}`),
  ];
  const more = reasons.length > mostFindings ? [`and ${reasons.length - mostFindings} more`] : [];
  const again = (findings[0]?.next ?? []).map((command) => `See it all: ${commandText(command)}`);
  const lines = [headline, ...reasons.slice(0, mostFindings), ...more, ...again].flatMap((text) => text.split("\n"));
  return [
    `${commit ? `${shortId(commit)}  ` : ""}${word}  ${visible(clip(subject, 80))}`,
    ...indent(lines.map(visible), 10),
  ].join("\n");
}

function tallyOf(rows: readonly BacktestRow[]): string {
  const counted = (words: string[]) =>
    [...groupBy(words, String)].map(([word, all]) => `${all.length} ${word}`).join(", ");
  const verdicts = counted(rows.map(({ verdict }) => verdict).sort());
  const codes = counted(rows.flatMap(({ findings }) => [...new Set(findings.map(({ code }) => code))]).sort());
  return `\n${plural(rows.length, "commit")}${verdicts && `: ${verdicts}`}.${codes && `\nCommits with each finding: ${codes}.`}`;
}

function suggestionsFor(rows: readonly BacktestRow[]): string[] {
  const suggested = suggestEntries(rows.map(({ findings }) => findings.flatMap(({ notSwept = [] }) => notSwept)));
  if (suggested.length === 0) return [];
  return [
    "",
    "No page ran this code. List under `parser` what the scrape never uses, and it stops no sweep:",
    "  notSwept:",
    ...suggested.map(({ entry, stops }) => `    - ${entryText(entry)} # ${plural(stops, "commit")}`),
  ];
}
