import type { Finding } from "../core/model/finding.ts";
import type { Group, Report } from "../core/model/report.ts";
import type { NextStep } from "../core/text/commands.ts";
import { nextSteps, stepsOfFinding } from "../core/text/commands.ts";
import * as say from "../core/text/phrases.ts";
import { clip, plural } from "../core/text/words.ts";
import { codeBlock, escapeMarkdown, markdownTable } from "./markup.ts";

const mostRows = 20;
/** GitHub refuses a comment over 65,536 characters. */
const mostCharacters = 60_000;

/** `REPORT.md`, fit for a pull request comment. */
export function renderMarkdown(report: Report, { hasNextStep = true } = {}): string {
  const groups = (standing: Group["standing"]) => report.groups.filter((group) => group.standing === standing);
  const notRun = report.proof.changedLines?.notRun ?? [];
  const blocks = [
    `## Sweepgate: ${report.verdict.toUpperCase()}`,
    `**${escapeMarkdown(report.headline)}**`,
    escapeMarkdown(say.sweepTitle(report)),
    ...firstOf(report.findings, findingBlock),
    ...section(
      "Side effects",
      firstOf(
        groups("sideEffect").filter(({ source }) => !source),
        groupBlock,
      ),
    ),
    ...section("Sources", firstOf(say.sourceStories(report), storyBlock)),
    ...section("Made-up pages", firstOf(say.madeUpStories(report), storyBlock)),
    ...section(
      "Unstable",
      firstOf(groups("unstable"), (group) => `- ${groupTitle(group)}`),
    ),
    ...section("Intents", intentBlocks(report)),
    ...section(
      "Not fully compared",
      firstOf(report.gaps, (gap) => `- ${escapeMarkdown(say.gapState(gap))}`),
    ),
    ...section(
      "Not compared",
      firstOf(report.notCompared, ({ url, why }) => `- ${escapeMarkdown(`${url}: ${why}`)}`),
    ),
    ...section(
      "Changed lines that never ran",
      firstOf(notRun, (line) => `- ${escapeMarkdown(`${say.linePlace(line)}  ${clip(line.text.trim(), 120)}`)}`),
    ),
    ...section(
      "Changed, but not swept",
      firstOf(report.outside, (file) => `- ${escapeMarkdown(say.outsideRow(file))}`),
    ),
    ...section("Proof", say.hasCompared(report) ? [proofTable(report)] : []),
    ...section("Next", stepsBlock(hasNextStep ? nextSteps(report) : [])),
  ];
  return `${withinLimit(blocks).join("\n\n")}\n`;
}

function findingBlock(finding: Finding): string {
  const { message } = finding;
  const text = message.includes("\n") ? codeBlock(clip(message, 8000).split(/\r?\n/)) : `- ${escapeMarkdown(message)}`;
  return [text, ...stepsBlock(stepsOfFinding(finding))].join("\n\n");
}

function stepsBlock(steps: NextStep[]): string[] {
  return steps.length > 0
    ? [
        codeBlock(
          steps.map(([purpose, command]) => `${command}  # ${purpose}`),
          "sh",
        ),
      ]
    : [];
}

function storyBlock({ heading, lines }: say.SourceStory): string {
  return `**${escapeMarkdown(heading)}**${lines.length > 0 ? `\n\n${codeBlock(lines, "diff")}` : ""}`;
}

function groupTitle(group: Group): string {
  const where = `${say.groupSize(group)} in ${say.groupSources(group)}`;
  return `**${escapeMarkdown(clip(group.title, 200))}**: ${escapeMarkdown(where)} (group \`${group.id}\`)`;
}

function groupBlock(group: Group): string {
  const examples = group.examples.flatMap((change) => [
    `# ${clip(say.changePlace(change), 300)}`,
    ...say.changeDiff(change),
  ]);
  const facts = [...say.valueCounts(group), ...say.groupCause(group)].map((fact) => `# ${fact}`);
  return `${groupTitle(group)}\n\n${codeBlock([...facts, ...examples], "diff")}`;
}

function intentBlocks({ intents }: Report): string[] {
  const live = intents.filter(({ spent }) => !spent).toSorted((a, b) => Number(a.met) - Number(b.met));
  const rows = live.slice(0, 50).map((intent) => [intent.id, say.intentState(intent), clip(intent.reason, 300)]);
  const nearMisses = firstOf(
    intents.flatMap(({ nearMisses }) => nearMisses),
    (miss) => `- ${escapeMarkdown(miss)}`,
  );
  return [...(rows.length > 0 ? [markdownTable(["Intent", "Matched", "Reason"], rows)] : []), ...nearMisses];
}

function proofTable(report: Report): string {
  const checks = say.proofChecks(report).map(({ label, ok, detail }) => [label, ok ? detail : `FAILED: ${detail}`]);
  return markdownTable(["Check", "Found"], [...checks, ...say.proofNotes(report)]);
}

function section(title: string, blocks: string[]): string[] {
  return blocks.length > 0 ? [`### ${title}`, ...blocks] : [];
}

function firstOf<T>(items: readonly T[], render: (item: T) => string): string[] {
  const rest = items.length > mostRows ? [`And ${plural(items.length - mostRows, "other")}, in report.json.`] : [];
  return [...items.slice(0, mostRows).map(render), ...rest];
}

function withinLimit(blocks: string[]): string[] {
  let length = 0;
  const kept = blocks.filter((block) => {
    length += block.length + 2;
    return length <= mostCharacters;
  });
  return kept.length < blocks.length ? [...kept, "The rest is in report.json."] : kept;
}
