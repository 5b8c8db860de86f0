import type { Command } from "commander";
import { addClock } from "../probe/clock.ts";
import { addGuards } from "../probe/guards.ts";
import { addMutants } from "../probe/mutants.ts";

export default function addProbe(program: Command): void {
  const probe = program
    .command("probe")
    .summary("check the checks: would they notice a fault?")
    .description("Check the checks, on a copy of your files. Exit 0 is sound, 2 findings, and 3 could not tell.");
  addMutants(probe);
  addClock(probe);
  addGuards(probe);
}
