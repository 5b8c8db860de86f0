import { Command, type Option } from "commander";
import { addCommands } from "../../src/cli/command-list.ts";

const introduction = `# Commands

<!-- Written by \`npm run reference\` from the commands' own help. -->

\`sweepgate COMMAND --help\` prints the same. Every command takes \`--config FILE\`. The start of a sweep's, group's or snapshot's id will do. A command
marked * also works on [a server](../how-to/team.md), with \`--remote URL\` or \`SWEEPGATE_URL\`, and \`--local\` overrules that.`;

const seatFlags = ["--remote", "--local"];

/** docs/reference/commands.md. */
export async function commandsReference(): Promise<string> {
  const said = new Set<string>();
  const sections = [introduction];
  for (const listed of await commandsFor([])) {
    const command = (await commandsFor([listed.name()])).find((each) => each.name() === listed.name()) as Command;
    sections.push(sectionOf(command, "##", said), ...command.commands.map((inner) => sectionOf(inner, "###", said)));
  }
  return `${sections.join("\n\n")}\n`;
}

async function commandsFor(words: string[]): Promise<readonly Command[]> {
  const program = new Command();
  await addCommands(program, words);
  return program.commands;
}

/** `said` holds the lines so far. A flag that means the same again is only named, and an argument left out. */
function sectionOf(command: Command, level: string, said: Set<string>): string {
  const name = level === "##" ? command.name() : `${command.parent?.name()} ${command.name()}`;
  const usage = `${name} ${command.usage().replace(/\[(options|command)\] ?/g, "")}`.trim();
  const hasSeat = command.options.some(({ long }) => long === "--local");
  const mark = hasSeat ? " *" : "";
  const options = command.options.filter(({ long = "" }) => !hasSeat || !seatFlags.includes(long));
  const repeated = options.filter((option) => said.has(lineOf(option)));
  const lines = [
    ...command.registeredArguments
      .flatMap((each) => (each.description ? `- \`${each.name()}\`: ${plain(each.description)}` : []))
      .filter((line) => !said.has(line)),
    ...options.filter((option) => !repeated.includes(option)).map(lineOf),
    ...(repeated.length > 0 ? [`- As above: ${repeated.map(({ long }) => `\`${long}\``).join(", ")}`] : []),
  ];
  for (const line of lines) said.add(line);
  const description = plain(command.description()).replace(/^./, (first) => first.toUpperCase());
  return [`${level} \`${usage}\`${mark}`, description.replace(/\.?$/, "."), lines.join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

function lineOf({ flags, description, defaultValue, argChoices }: Option): string {
  const choices = argChoices ? ` (${argChoices.join(", ")})` : "";
  const usual = ["string", "number"].includes(typeof defaultValue) ? ` (default: ${defaultValue})` : "";
  return `- \`${flags}\`: ${plain(description)}${choices}${usual}`;
}

/** GitHub reads what stands between two dollar signs as a formula. */
function plain(text: string): string {
  return text.replace(/\$\w+/g, "`$&`");
}
