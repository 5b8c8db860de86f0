import type { Command } from "commander";
import { UserError } from "../../core/model/errors.ts";
import { visible } from "../../core/text/words.ts";
import { releaseViews } from "../../jobs/release/list.ts";
import { owedLines, releaseEntry } from "../../report/releases.ts";
import { wholeNumber } from "../arguments.ts";
import { withContext } from "../context.ts";
import { print, printPieces, remark } from "../output.ts";

export default function addReleases(program: Command): void {
  const releases = program
    .command("releases")
    .description("list the releases and rollbacks, oldest first")
    .option("--after <number>", "only the later ones", (text) => (text === "0" ? 0 : wholeNumber(text)))
    .option("--json", "print JSON Lines")
    .action(({ after, json }: { after?: number; json?: boolean }, command: Command) =>
      withContext(command, (context) => {
        const views = releaseViews(context, { after });
        if (views.length === 0 && !after) remark("Nothing is released yet. Promote a passed sweep.");
        for (const view of views) print(json ? JSON.stringify(view) : releaseEntry(view));
      }),
    );

  releases
    .command("patch")
    .description("print what a release changes in a database, a record a line, as JSON Lines")
    .argument("<number>", "the release", wholeNumber)
    .action((number: number, _flags, command: Command) =>
      withContext(command, async (context) => {
        const { patchText } = await import("../../jobs/release/patch.ts");
        await printPieces(await patchText(context, number));
        const [view] = releaseViews(context, { after: number - 1, limit: 1 });
        for (const note of view?.patch?.notes ?? []) remark(visible(note));
      }),
    );

  releases
    .command("deliver")
    .description("move the ref and call the webhook now, for the releases that still owe that")
    .action((_flags, command: Command) =>
      withContext(command, async (context) => {
        const { deliverNow } = await import("../../jobs/release/hand-over.ts");
        const [first] = await deliverNow(context);
        if (first) throw new UserError([`Release ${first.number} is not delivered.`, ...owedLines(first)].join("\n"));
        print("Every release is delivered.");
      }),
    );
}
