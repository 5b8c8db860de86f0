#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { Command, CommanderError } from "commander";
import { messageOf, UserError } from "../core/model/errors.ts";
import { explainFullDisk } from "../store/disk.ts";
import { description, version } from "../system/package.ts";
import { unsupportedPlatform } from "../system/platform.ts";
import { addCommands } from "./command-list.ts";
import { errorText, print, remark } from "./output.ts";

function reportFailure(thrown: unknown): number {
  const error = explainFullDisk(thrown);
  const printAsJson = (code: string) =>
    process.argv.includes("--json") && print(JSON.stringify({ error: messageOf(error), code }));
  if (error instanceof CommanderError) {
    if (error.exitCode !== 0) printAsJson("usage");
    return error.exitCode;
  }
  if (error instanceof UserError) {
    printAsJson(error.errorCode);
    remark(errorText(error));
    return 1;
  }
  printAsJson("internal");
  console.error("Sweepgate hit a fault of its own. Please report it with these lines:\n", error);
  return 70;
}

// `sweepgate snapshots | head` closes the pipe early. That is no fault, and must not change the exit code.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});
process.on("uncaughtException", (error) => process.exit(reportFailure(error)));

const program = new Command("sweepgate")
  .description(description)
  .version(version)
  .option("-c, --config <file>", "the config (default: $SWEEPGATE_CONFIG, then ./sweepgate.yaml)")
  .option("--store <dir>", "the store (default: $SWEEPGATE_STORE, then the config's `store`, or ./snapshots)")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see how it is used.")
  .exitOverride();

try {
  const unsupported = unsupportedPlatform(process.platform, process.versions.node);
  if (unsupported) throw new UserError(unsupported);
  await addCommands(program, process.argv.slice(2));
  // Left alone, V8 lets garbage grow to three times the live heap. Set any sooner, this would slow the imports.
  setFlagsFromString("--heap-growing-percent=50");
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error);
}
