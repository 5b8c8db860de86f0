import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { Command } from "commander";
import { messageOf, UserError } from "../../core/model/errors.ts";
import { readAddress, readToken } from "../../store/daemon-files.ts";
import { daemonUrl, wholeNumber } from "../arguments.ts";
import { configFileOf, configOf, followedRepository, repositoryOf } from "../context.ts";
import { stopSignal } from "../interrupt.ts";

interface Flags {
  daemon?: string;
  processes?: number;
  heartbeatFile?: string;
}

export default function addWorker(program: Command): void {
  program
    .command("worker")
    .description("Parse a daemon's batches until stopped. It needs REDIS_URL, SWEEPGATE_TOKEN and the daemon's URL.")
    .option("--daemon <url>", "the daemon (default: $SWEEPGATE_URL, then the one that runs on this config)")
    .option("--processes <count>", "pages to parse at once (default: one for each core)", wholeNumber)
    .option("--heartbeat-file <file>", "touch this file while it is connected to the queue, for a health check")
    .action(async ({ daemon, processes = availableParallelism(), heartbeatFile }: Flags, command: Command) => {
      const signal = stopSignal();
      const url = daemon ?? process.env.SWEEPGATE_URL?.trim();
      const near = url ? { url, token: undefined } : await daemonOfConfig(command);
      const token = process.env.SWEEPGATE_TOKEN?.trim() || near.token;
      const onConnected = heartbeatFile === undefined ? undefined : () => touch(heartbeatFile);
      const { Worker } = await import("../../daemon/worker.ts");
      await new Worker({ url: daemonUrl(near.url), token, processes, onConnected }, process.env).run(signal);
    });
}

/** On the daemon's own machine, its store says where it listens. The database is not opened. */
async function daemonOfConfig(command: Command): Promise<{ url: string; token: string | undefined }> {
  try {
    if (!((await repositoryOf(command)) ?? (await followedRepository(command)))) configFileOf(command);
  } catch {
    throw new UserError("No daemon is named. Give its URL with --daemon or SWEEPGATE_URL.");
  }
  const { store, server } = await configOf(command);
  return { url: readAddress(store)?.url ?? `http://${server.host}:${server.port}`, token: readToken(store) };
}

function touch(file: string): void {
  try {
    writeFileSync(file, "");
  } catch (error) {
    throw new UserError(`${file} cannot be written: ${messageOf(error)}. Give another --heartbeat-file.`);
  }
}
