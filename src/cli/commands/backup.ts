import { resolve } from "node:path";
import type { Command } from "commander";
import { plural, visible } from "../../core/text/words.ts";
import { configOf } from "../context.ts";
import { print } from "../output.ts";

export default function addBackup(program: Command): void {
  program
    .command("backup")
    .description("Copy the store, also while a daemon runs, and check the copy. Exit 2 if anything in it is damaged.")
    .argument("<dir>", "a new or empty folder")
    .action(async (folder: string, _: unknown, command: Command) => {
      const { backUp } = await import("../../jobs/snapshots/backup.ts");
      const { snapshots, problems, isOutdated } = await backUp((await configOf(command)).store, resolve(folder));
      for (const problem of problems) print(visible(problem));
      print(`Backed up ${plural(snapshots, "snapshot")}, with all sweeps and decisions, to ${folder}.`);
      if (problems.length > 0) {
        print(
          `The copy has ${plural(problems.length, "problem")}. Check the store with \`sweepgate snapshots verify\`.`,
        );
        process.exitCode = 2;
      } else if (isOutdated) {
        print("An older Sweepgate wrote this store, and can open the copy. Neither was upgraded.");
      } else {
        print("To restore it, stop the daemon, put that folder in the store's place, and run `sweepgate resume`.");
      }
    });
}
