import { resolve } from "node:path";
import type { Command } from "commander";
import { intentsYaml } from "../../config/write-intents.ts";
import { displayName } from "../../config/yaml-file.ts";
import { shellWord, visible } from "../../core/text/words.ts";
import { accept, intentsFileFor } from "../../jobs/review/accept.ts";
import { finishedSweep, hasNextStep } from "../../jobs/sweep/finished.ts";
import { makeOutFolder, writeReportFiles } from "../../jobs/sweep/report-files.ts";
import { withContext } from "../context.ts";
import { remark } from "../output.ts";
import { printVerdict } from "../sweep-output.ts";

interface Flags {
  reason: string;
  intents?: string;
  out?: string;
  json?: boolean;
}

export default function addAccept(program: Command): void {
  program
    .command("accept")
    .summary("declare a group of side effects as wanted")
    .description(
      "Write the narrowest intent for a group, and judge the sweep again without parsing. It exits as a sweep does.",
    )
    .argument("<sweep>", 'its id, the start of it, or "latest"')
    .argument("<group>", "the group's id")
    .requiredOption("--reason <text>", "why these changes are wanted")
    .option("--intents <file>", "the file to write to (default: the one that the sweep read)")
    .option("--out <dir>", "write the new report files here")
    .option("--json", "print the new report as JSON")
    .action((name: string, group: string, flags: Flags, command: Command) =>
      withContext(command, async (context) => {
        const sweep = finishedSweep(context, name);
        const { file, isFound } = flags.intents
          ? { file: resolve(flags.intents), isFound: false }
          : await intentsFileFor(context, sweep);
        if (flags.out) await makeOutFolder(flags.out);
        const { report, intents } = await accept(context, sweep, { group, reason: flags.reason, file });
        if (flags.out) await writeReportFiles(context, report, flags.out);

        const advice = isFound ? "Commit it with the change." : `Sweep with --intents ${shellWord(displayName(file))}.`;
        const written = intentsYaml(intents).split("\n").slice(1).map(visible).join("\n");
        remark(`Added to ${displayName(file)}. ${advice}\n${written}`);
        printVerdict(report, flags.json, hasNextStep(context, report));
      }),
    );
}
