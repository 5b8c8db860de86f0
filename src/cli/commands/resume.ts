import type { Command } from "commander";
import { visible } from "../../core/text/words.ts";
import { resumeStore } from "../../jobs/operations/releases.ts";
import { addSeatOptions, withSeat } from "../seat.ts";

export default function addResume(program: Command): void {
  addSeatOptions(program.command("resume"))
    .description(
      "Let a store that was restored from a backup make releases, and take its named tokens, again.\n" +
        "First revert what was rolled back since the backup, and revoke what was revoked. With --remote it takes the daemon's own token.",
    )
    .action((_flags, command: Command) =>
      withSeat(command, async (seat) => {
        const checks = await seat.perform(resumeStore, {});
        if (checks) seat.print(["Resumed. Releases and named tokens work again.", ...checks].map(visible).join("\n"));
        else seat.print("Nothing is held. There is nothing to do.");
      }),
    );
}
