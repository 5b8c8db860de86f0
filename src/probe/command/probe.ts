import type { Command } from "commander";
import { addClock } from "./clock.ts";
import { addGuards } from "./guards.ts";
import { addMutants } from "./mutants.ts";

export default function addProbe(program: Command): void {
  const probe = program
    .command("probe")
    .description("Check the checks, on a copy of your files. Exit 0 is sound, 2 findings, and 3 could not tell.");
  addMutants(probe);
  addClock(probe);
  addGuards(probe);
}
