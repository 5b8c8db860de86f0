import type { Command } from "commander";
import { displayName } from "../../config/yaml-file.ts";
import { describeWithdrawal } from "../../core/review/names.ts";
import { visible } from "../../core/text/words.ts";
import { withdrawAccepted } from "../../jobs/operations/decisions.ts";
import { removeApproval } from "../../jobs/review/approval-files.ts";
import { checkoutHolding } from "../checkout.ts";
import { sweepArgument, withSweep } from "../latest.ts";
import { printJson } from "../output.ts";
import { addSeatOptions } from "../seat.ts";

export default function addWithdraw(program: Command): void {
  addSeatOptions(program.command("withdraw"))
    .description(
      "Take back an approval that is not released yet, delete its file, and judge again the sweeps that rest on it.",
    )
    .argument("<sweep>", sweepArgument)
    .argument("[approval]", "its id, where the sweep has several")
    .option("--json", "print what was done as JSON")
    .action((name: string, approval: string | undefined, { json }: { json?: boolean }, command: Command) =>
      withSweep(command, name, "decides", async (seat, sweep) => {
        const { origin, ...done } = await seat.perform(withdrawAccepted, { id: sweep, approval });
        // For a daemon's sweep, `accept` wrote a copy here.
        const copies = seat.daemon ? removeApproval({ home: checkoutHolding(origin) }, done.approval) : [];
        const withdrawal = { ...done, files: [...done.files, ...copies.map(displayName)] };
        if (json) printJson(withdrawal);
        else seat.print(describeWithdrawal(withdrawal).map(visible).join("\n"));
      }),
    );
}
