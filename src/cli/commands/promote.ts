import type { Command } from "commander";
import type { PromoteRequest } from "../../core/verdict/promotion.ts";
import { promoteSweep } from "../../jobs/operations/decisions.ts";
import { wholeNumber } from "../arguments.ts";
import { sweepArgument, withSweep } from "../latest.ts";
import { printRelease } from "../release-output.ts";
import { addSeatOptions } from "../seat.ts";

export default function addPromote(program: Command): void {
  addSeatOptions(program.command("promote"))
    .description("release a passed sweep's candidate, which becomes the promoted build")
    .argument("<sweep>", sweepArgument)
    .option("--override <reason>", "promote any finished sweep; the reason is recorded and announced")
    .option(
      "--replace <number>",
      "the release in service; an override of a sweep from another baseline needs it",
      wholeNumber,
    )
    .option("--json", "print the release as JSON")
    .action((name: string, { json, ...request }: PromoteRequest & { json?: boolean }, command: Command) =>
      withSweep(command, name, "releases", async (seat, sweep) => {
        const { override, replace } = request;
        const made = await seat.perform(promoteSweep, { id: sweep, override, replace, deliver: true });
        printRelease(seat, made, json);
      }),
    );
}
