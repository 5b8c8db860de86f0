import { basename, dirname, resolve } from "node:path";
import type { Command } from "commander";
import { check } from "../../config/check.ts";
import type { WrittenProgram } from "../../config/edit.ts";
import { host } from "../../config/sources.ts";
import type { DetectedProject } from "../../config/starter.ts";
import { name, timeLimit } from "../../config/values.ts";
import { UserError } from "../../core/model/errors.ts";
import { listSome, shellWord, visible } from "../../core/text/words.ts";
import { collect, daemonUrl } from "../arguments.ts";
import { print, remark } from "../output.ts";

interface Flags {
  ci?: boolean;
  remote?: string;
  allow?: string[];
  source?: string;
  env?: string[];
  stopWhenIdle?: string;
}

export default function addInit(program: Command): void {
  program
    .command("init")
    .description(
      "Write a config, and have git ignore the store. With a command after --, record one run of that as the first capture.\n" +
        "Without one, also write an adapter. It overwrites no file.",
    )
    .argument("[command...]", "what runs your scraper, such as: -- npm run scrape")
    .option("--allow <host>", "a site that the command may reach while it is recorded; repeat it for more", collect)
    .option("--source <id>", "the command's source, which is added to the config (default: the folder's name)")
    .option("--env <name>", "a variable for the command: NAME from your environment, or NAME=VALUE", collect)
    .option(
      "--stop-when-idle <duration>",
      "for a command that never ends: stop it once it asks for no page for this long",
    )
    .option("--ci", "also write a GitHub Actions workflow that sweeps each pull request")
    .option("--remote <url>", "with --ci: have the daemon at this URL sweep, on its pages", daemonUrl)
    .action(async (words: string[], flags: Flags, command: Command) => {
      if (flags.remote && !flags.ci) throw new UserError("--remote is for the workflow. Add --ci.");
      const { init } = await import("../../jobs/setup/init.ts");
      const { config } = command.optsWithGlobals<{ config?: string }>();
      const file = resolve((config ?? process.env.SWEEPGATE_CONFIG) || "sweepgate.yaml");
      const program = programOf(words, flags, dirname(file));
      const { files, newAdapter, spider, found, warnings } = await init(file, { ...flags, program });

      for (const { did, path } of files) print(`${did.padEnd(8)}  ${visible(path)}`);
      for (const warning of warnings) remark(`warning: ${warning}`);
      const sweepgate = config ? `sweepgate --config ${shellWord(config)}` : "sweepgate";
      if (program) return (await import("../init-program.ts")).recordAndReport(command, file, program, sweepgate);

      if (found && !spider) print(["", ...findings(found, sweepgate)].map(visible).join("\n"));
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

function findings({ functions, fixtures, start, entry }: DetectedProject, sweepgate: string): string[] {
  const named = functions.map(({ name, file }) => `${name} (${file})`);
  return [
    `Parse functions: ${listSome(named, 8) || "none found"}.${entry ? "" : " The adapter holds placeholders."}`,
    `Saved pages: ${listSome(fixtures, 5) || "none found"}.`,
    `To sweep the scraper as it is, with no adapter: ${sweepgate} init -- ${start ?? "COMMAND"}`,
  ];
}

/** One word is a shell line as it stands. Several are quoted into one. */
function programOf(
  words: string[],
  { allow = [], source, env = [], stopWhenIdle }: Flags,
  folder: string,
): WrittenProgram | undefined {
  if (words.length === 0) {
    if (allow.length + env.length === 0 && !source && !stopWhenIdle) return undefined;
    throw new UserError("Those flags are for a program. Add what runs your scraper, as in: -- npm run scrape");
  }
  const checked = <T>(flag: string, schema: Parameters<typeof check<T>>[0], written: string): T => {
    const { value, faults } = check(schema, written);
    if (value === undefined) throw new UserError(`${flag} ${written}: ${faults[0]?.message}`);
    return value;
  };
  if (stopWhenIdle) checked("--stop-when-idle", timeLimit, stopWhenIdle);
  const variables = env.map((entry) => /^([^=]*)=(.*)/s.exec(entry)?.slice(1) ?? [entry, `\${${entry}}`]);
  return {
    id: checked(
      "--source",
      name,
      source ??
        (basename(folder)
          .toLowerCase()
          .replace(/[^a-z\d]+/g, "-")
          .replace(/^-|-$/g, "") ||
          "scraper"),
    ),
    run: words.length === 1 ? (words[0] as string) : words.map(shellWord).join(" "),
    hosts: allow.flatMap((hosts) => hosts.split(",")).map((written) => checked("--allow", host, written)),
    env: env.length > 0 ? Object.fromEntries(variables) : undefined,
    stopWhenIdle,
  };
}
