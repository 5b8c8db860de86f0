import { type Command, Option } from "commander";
import { wholeNumber } from "../cli/arguments.ts";
import { withContext } from "../cli/context.ts";
import { interruptSignal } from "../cli/interrupt.ts";
import { print, printJson, progressBar, remark } from "../cli/output.ts";
import { colors } from "../cli/sweep-output.ts";
import { displayName } from "../config/yaml-file.ts";
import { visible } from "../core/text/words.ts";
import { exitCodes } from "../core/verdict/verdict.ts";
import type { Context } from "../jobs/context.ts";
import { withLocalExecutor } from "../jobs/parsing/executor.ts";
import { firstReaders, secondReaders } from "./config/settings.ts";
import type { AuditOptions } from "./job/audit.ts";
import { auditTerminal } from "./render/terminal.ts";

type Flags = AuditOptions & { json?: boolean };

export default function addAudit(program: Command): void {
  program
    .command("audit [sources...]")
    .description(
      "Read the live listings as a person would, and compare that with the parser's records.\n" +
        "Exit 2 for findings, and 3 when something could not be verified.",
    )
    .option("--build <spec>", "the build (default: the working tree)")
    .addOption(new Option("--reader <name>", "lists the items (default: layout)").choices(firstReaders))
    .addOption(new Option("--second <name>", "checks the first reader (default: ocr)").choices(secondReaders))
    .option("--readings <file>", "readings made elsewhere, for the file reader")
    .option("--max-pages <count>", "read no more of each source's pages than this", wholeNumber)
    .option("--out <dir>", "write the report here (default: reports/audit-TIME)")
    .option("--json", "print the report as JSON")
    .action((sources: string[], flags: Flags, command: Command) =>
      withContext(command, (context) => run(context, { ...flags, sources: sources.length > 0 ? sources : undefined })),
    );
}

async function run(context: Context, flags: Flags): Promise<void> {
  const { audit } = await import("./job/audit.ts");
  const bar = progressBar();
  const onProgress = (done: number, total: number) => bar.update("Auditing", done, total);
  const options = { ...flags, signal: interruptSignal(), onProgress };
  const { report, folder } = await withLocalExecutor(context, (executor) => audit(context, executor, options)).finally(
    bar.stop,
  );
  if (flags.json) printJson(report);
  else print(auditTerminal(report, colors));
  remark(`Report: ${visible(displayName(`${folder}/index.html`))}`);
  process.exitCode = exitCodes[report.verdict];
}
