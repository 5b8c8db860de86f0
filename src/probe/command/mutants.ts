import { resolve } from "node:path";
import type { Command } from "commander";
import { probesFileName, readProbeRules } from "../config.ts";
import { type CheckFlags, pageChoiceOf, runProbe, subjectOf, testCommandOf, withCheckFlags } from "./shared.ts";

interface Flags extends CheckFlags {
  include?: string[];
  changed?: string;
  faults?: string[];
  faultsOnly?: boolean;
}

export function addMutants(probe: Command): void {
  withCheckFlags(probe.command("mutants"))
    .description("plant one fault at a time, and see whether the check notices")
    .option("--include <globs...>", "mutate these files (default: parser.include)")
    .option("--changed <base>", "mutate only the lines that differ from this build")
    .option(
      "--faults <files...>",
      `your own faults, as YAML or patches (default: sweepgate.yaml and ${probesFileName})`,
    )
    .option("--faults-only", "plant only your own faults")
    .action(async (flags: Flags, cli: Command) => {
      const command = testCommandOf(flags);
      const subject = await subjectOf(cli);
      const faults = flags.faults?.flatMap((file) => readProbeRules(resolve(file)).faults) ?? subject.rules.faults;
      const { include, changed, faultsOnly, jobs, out } = flags;
      const request = { ...pageChoiceOf(flags), command, include, changed, faults, faultsOnly, jobs, out };
      const { probeMutants } = await import("../mutants/mutants.ts");
      await runProbe("mutants", subject, flags, (ref, options) => probeMutants(subject, ref, request, options));
    });
}
