import { resolve } from "node:path";
import type { Command } from "commander";
import { probesFileName, readProbeRules } from "../config.ts";
import { CannotTell } from "../rules/report.ts";
import { type ProbeFlags, runProbe, subjectOf, withProbeFlags } from "./shared.ts";

export function addGuards(probe: Command): void {
  withProbeFlags(probe.command("guards"))
    .description("check rules about the structure of code on its syntax tree")
    .argument("[file]", `the guards (default: those in sweepgate.yaml and ${probesFileName})`)
    .action(async (file: string | undefined, flags: ProbeFlags, command: Command) => {
      const subject = await subjectOf(command);
      const { guards } = file === undefined ? subject.rules : readProbeRules(resolve(file));
      const { probeGuards } = await import("../guards/check-guards.ts");
      await runProbe("guards", subject, flags, async (ref) => {
        if (guards.length > 0) return probeGuards(subject, ref, guards);
        throw new CannotTell(
          `There are no guards. Write some in ${file ?? probesFileName}, such as:\n` +
            '  guards:\n    - { files: ["test/**"], forbid: wall-clock }',
        );
      });
    });
}
