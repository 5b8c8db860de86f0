import type picocolors from "picocolors";
import type { PlacedChange } from "../core/model/change.ts";
import type { Gap, Group, Report, Verdict } from "../core/model/report.ts";
import type { NextStep } from "../core/text/commands.ts";
import { nextSteps, stepsOfFinding } from "../core/text/commands.ts";
import * as say from "../core/text/phrases.ts";
import { clip, listSome, plural, shortId, visible } from "../core/text/words.ts";
import type { ProvisionalVerdict } from "../core/verdict/provisional.ts";

const mostGroups = 10;
const mostProvisionalGroups = 3;
const mostRows = 10;

export type Colors = ReturnType<typeof picocolors.createColors>;

/** Only what is not clean is shown, unless `everything` is asked for. The verdict stands last but for the next command. */
export function renderTerminal(
  report: Report,
  colors: Colors,
  { everything = false, hasNextStep = true } = {},
): string {
  const some = (rows: string[], most = mostRows) => (everything ? rows : firstRows(rows, most, report.id));
  const section = (title: string, rows: string[]) => (rows.length > 0 ? [colors.bold(title), ...indent(rows)] : []);
  const groups = (standing: Group["standing"]) => report.groups.filter((group) => group.standing === standing);
  const steps = hasNextStep ? nextSteps(report) : [];
  if (report.verdict === "pass" && !everything) steps.unshift(["See what was checked", `sweepgate show ${report.id}`]);

  const sections = [
    [visible(say.sweepTitle(report))],
    section(
      "Side effects",
      some(
        groups("sideEffect").flatMap((group) =>
          group.source ? [] : `${groupLines(report, group, colors).join("\n")}\n`,
        ),
        mostGroups,
      ),
    ),
    section("Sources", some(say.sourceStories(report).map((story) => storyLines(story, colors).join("\n")))),
    section("Made-up pages", some(say.madeUpStories(report).map((story) => storyLines(story, colors).join("\n")))),
    section(
      "Varies from run to run, so neither allowed nor blamed",
      some(groups("unstable").map((group) => groupRow(group, colors))),
    ),
    section("Intents", some(intentRows(report, colors, everything))),
    section("Not fully compared", some(gapRows(report, everything))),
    section(
      "Not compared",
      some(
        report.notCompared.map((page) => lines(`${shortId(page.snapshot)}  ${page.url}  ${clip(page.why, 160)}`)),
        3,
      ),
    ),
    section("Changed lines that never ran", some(notRunRows(report))),
    section(
      "Changed, but not swept",
      some(
        report.outside.map((file) => visible(say.outsideRow(file))),
        5,
      ),
    ),
    everything
      ? section("Proof", say.hasCompared(report) ? proofRows(report, colors) : [])
      : section("Keep in mind", say.caveats(report).map(visible)),
    [verdictLine(report, colors), ...indent(some(findingRows(report, colors)))],
    steps.map((step) => stepLine(step, colors)),
  ];
  return sections
    .filter((rows) => rows.length > 0)
    .map((rows) => rows.join("\n").trimEnd())
    .join("\n\n");
}

export function renderProvisional({ verdict, sideEffects, snapshots }: ProvisionalVerdict, colors: Colors): string {
  const groups = sideEffects.slice(0, mostProvisionalGroups).flatMap((group) => {
    const examples = group.examples.slice(0, 1).flatMap((line) => changeLines(line, colors));
    return [groupRow(group, colors), ...indent(examples, 10)];
  });
  const changes = sideEffects.reduce((sum, group) => sum + group.changes, 0);
  const found = `${plural(changes, "side effect")} on the ${plural(snapshots, "snapshot")} nearest to your edit.`;
  return [...groups, `Provisional ${verdictWord(verdict, colors)}  ${found} The sweep follows.\n`].join("\n");
}

export function verdictWord(verdict: Verdict, colors: Colors): string {
  const paint = { pass: colors.green, fail: colors.red, inconclusive: colors.yellow }[verdict];
  return colors.bold(paint(verdict.toUpperCase()));
}

export function groupLines(
  report: Report,
  group: Group,
  colors: Colors,
  examples = group.examples.slice(0, 2),
): string[] {
  const stories = say.sourceStories(report).filter(({ source }) => source === group.source);
  const facts = [...say.valueCounts(group), ...say.groupCause(group)].map(visible);
  facts.push(...stories.flatMap(({ lines }) => lines.map(visible)));
  return [groupRow(group, colors), ...indent([...facts, ...examples.flatMap((line) => changeLines(line, colors))], 10)];
}

export function changeLines(change: PlacedChange, colors: Colors): string[] {
  const diff = say.changeDiff(change).map((line) => (line.startsWith("-") ? colors.red : colors.green)(visible(line)));
  return [colors.dim(visible(say.changePlace(change))), ...indent(diff)];
}

function groupRow(group: Group, colors: Colors): string {
  const where = `${say.groupSize(group)} in ${say.groupSources(group)}`;
  return `${colors.cyan(group.id)}  ${colors.bold(visible(group.title))}: ${visible(where)}`;
}

function verdictLine({ verdict, headline }: Report, colors: Colors): string {
  return `${verdictWord(verdict, colors)}  ${visible(headline)}`;
}

function findingRows({ findings, headline }: Report, colors: Colors): string[] {
  return findings.map((finding) => {
    const steps = stepsOfFinding(finding).map((step) => stepLine(step, colors));
    return [lines(...say.findingText(finding, headline).split(/\r?\n/)), ...indent(steps)].join("\n");
  });
}

function stepLine([purpose, command]: NextStep, colors: Colors): string {
  return `${colors.dim(`${purpose}:`)} ${visible(command)}`;
}

function storyLines({ heading, lines }: say.SourceStory, colors: Colors): string[] {
  return [colors.bold(visible(heading)), ...indent(lines.map(visible))];
}

/** Those that matter come first. A store with many dead sources would otherwise repeat them all in every sweep. */
function gapRows({ gaps }: Report, everything: boolean): string[] {
  const row = (gap: Gap) => lines(say.gapState(gap), ...indent(say.answerLines(gap)));
  const harmless = gaps.filter(({ matters }) => !matters);
  const names = listSome([...new Set(harmless.map(({ source }) => source))], 5);
  const rest =
    everything || harmless.length <= 3
      ? harmless.map(row)
      : [visible(`${harmless.length} that do not block: ${names}`)];
  return [...gaps.filter(({ matters }) => matters).map(row), ...rest];
}

function intentRows({ intents, groups }: Report, colors: Colors, everything: boolean): string[] {
  const shown = intents.filter(({ met, nearMisses }) => everything || !met || nearMisses.length > 0);
  const width = Math.max(0, ...shown.map(({ id }) => id.length));
  return shown
    .toSorted((a, b) => Number(a.met) - Number(b.met))
    .map((intent) => {
      const own = groups.filter((group) => group.intent === intent.id);
      const state = (intent.met ? String : colors.red)(say.intentState(intent));
      const details = [
        ...intent.nearMisses.map(visible),
        ...(everything ? own.map((group) => groupRow(group, colors)) : []),
      ];
      return [`${intent.id.padEnd(width)}  ${state}`, ...indent(details)].join("\n");
    });
}

function notRunRows({ proof }: Report): string[] {
  return (proof.changedLines?.notRun ?? []).map((line) =>
    lines(`${say.linePlace(line)}  ${clip(line.text.trim(), 100)}`),
  );
}

function proofRows(report: Report, colors: Colors): string[] {
  const row = (name: string, text: string) => `${name.padEnd(11)} ${text}`;
  return [
    // A failed proof's detail is among the verdict's reasons.
    ...say
      .proofChecks(report)
      .map(({ label, ok, detail }) => row(label, ok ? visible(detail) : colors.red("FAILED, see below"))),
    ...say.proofNotes(report).map(([name, text]) => row(name, visible(text))),
  ];
}

function firstRows(rows: string[], most: number, sweep: string): string[] {
  if (rows.length <= most) return rows;
  return [...rows.slice(0, most), `and ${rows.length - most} more: sweepgate show ${sweep}`];
}

function lines(...texts: string[]): string {
  return texts.map(visible).join("\n");
}

export function indent(rows: string[], depth = 2): string[] {
  return rows.map((row) => row.replace(/^(?=.)/gm, " ".repeat(depth)));
}
