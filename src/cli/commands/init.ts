import { resolve } from "node:path";
import type { Command } from "commander";
import { UserError } from "../../core/model/errors.ts";
import { shellWord, visible } from "../../core/text/words.ts";
import { daemonUrl } from "../arguments.ts";
import { print, remark } from "../output.ts";

export default function addInit(program: Command): void {
  program
    .command("init")
    .description("Write a commented config and an adapter, and have git ignore the store. It overwrites nothing.")
    .option("--ci", "also write a GitHub Actions workflow that sweeps each pull request")
    .option("--remote <url>", "with --ci: have the daemon at this URL sweep, on its pages", daemonUrl)
    .action(async (flags: { ci?: boolean; remote?: string }, command: Command) => {
      if (flags.remote && !flags.ci) throw new UserError("--remote is for the workflow. Add --ci.");
      const { init } = await import("../../jobs/setup/init.ts");
      const { config } = command.optsWithGlobals<{ config?: string }>();
      const named = config ?? process.env.SWEEPGATE_CONFIG;
      const { files, newAdapter, spider, warnings } = await init(resolve(named || "sweepgate.yaml"), flags);

      for (const { did, path } of files) print(`${did.padEnd(8)}  ${visible(path)}`);
      for (const warning of warnings) remark(`warning: ${warning}`);
      const sweepgate = config ? `sweepgate --config ${shellWord(config)}` : "sweepgate";
      const next =
        flags.ci && !newAdapter
          ? `Commit these and open a pull request. To see its verdict first: ${sweepgate} sweep`
          : `${newAdapter ? `Point ${newAdapter} at your parser, then run` : "Run"} it on a page: ${sweepgate} try FILE_OR_URL${spider ? ` --source ${spider}` : ""}`;
      print(`\n${visible(next)}`);
      if (!flags.remote) return;
      print("Give the repository the secret SWEEPGATE_TOKEN. The daemon's owner makes one with:");
      print(`sweepgate tokens add ci --scope sweep --remote ${shellWord(flags.remote)}`);
    });
}
