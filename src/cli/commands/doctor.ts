import type { Command } from "commander";
import { plural, visible } from "../../core/text/words.ts";
import type { Diagnosis } from "../../jobs/setup/health-check.ts";
import { contextOf, repositoryOf } from "../context.ts";
import { print, printJson } from "../output.ts";
import { colors } from "../sweep-output.ts";

const indent = " ".repeat(24);

export default function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("Check the config, the parser, the programs and the services that they need. Exit 1 on a problem.")
    .option("--slack", "also send a test message to SLACK_WEBHOOK_URL")
    .option("--json", "print the findings as JSON")
    .action(async (flags: { slack?: boolean; json?: boolean }, command: Command) => {
      const { runHealthChecks } = await import("../../jobs/setup/doctor.ts");
      const { auditNeeds } = await import("../../audit/job/needs.ts");
      const options = {
        sendTest: flags.slack === true,
        sideNeeds: auditNeeds,
        repository: await repositoryOf(command),
      };
      const all: Diagnosis[] = [];
      for await (const found of runHealthChecks(() => contextOf(command), process.env, options)) {
        all.push(found);
        if (!flags.json) print(lineOf(found));
      }
      const problems = all.filter(({ state }) => state === "problem").length;
      if (flags.json) printJson(all);
      else print(problems === 0 ? "\nNo problems." : `\n${plural(problems, "problem")}. Mend and rerun.`);
      if (problems > 0) process.exitCode = 1;
    });
}

function lineOf({ name, state, detail }: Diagnosis): string {
  const paint = { ok: colors.green, note: colors.dim, problem: colors.red }[state];
  return `${paint(state.padEnd(8))} ${name.padEnd(14)} ${detail.split(/\r?\n/).map(visible).join(`\n${indent}`)}`;
}
