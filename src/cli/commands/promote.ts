import type { Command } from "commander";
import { plural } from "../../core/text/words.ts";
import type { PromoteRequest } from "../../core/verdict/promotion.ts";
import { promoteSweep } from "../../jobs/operations/decisions.ts";
import { wholeNumber } from "../arguments.ts";
import { sweepArgument, withSweep } from "../latest.ts";
import { printRelease } from "../release-output.ts";
import { addSeatOptions } from "../seat.ts";
import { placeOfChangeSet } from "../sweep-output.ts";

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
        const { id, changes, changeSet, ...made } = await seat.perform(promoteSweep, {
          id: sweep,
          override,
          replace,
          deliver: true,
        });
        const more = [
          `Its change set has ${plural(changes, "change")}: ${placeOfChangeSet(seat, id, changeSet)}`,
          "Next time: sweepgate sweep --baseline promoted",
        ];
        printRelease(seat, made, json, made.release.kind === "release" ? more : []);
      }),
    );
}
