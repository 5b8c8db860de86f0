import { once } from "node:events";
import { type Command, InvalidArgumentError } from "commander";
import type { DaemonOptions } from "../../daemon/daemon.ts";
import { readConfig, repositoryOf, withContext } from "../context.ts";
import { stopSignal } from "../interrupt.ts";
import { print } from "../output.ts";

export default function addDaemon(program: Command): void {
  program
    .command("daemon")
    .description("run the schedules, the HTTP API and the Slack alerts until stopped")
    .option("--repo <url>", "follow the config on this repository's default branch (default: $SWEEPGATE_REPO)")
    .option("--host <host>", "listen here (default: server.host)")
    .option("--port <port>", "listen on this port; 0 takes a free one (default: server.port)", portNumber)
    .option("--no-worker", "with REDIS_URL, leave the batches to `sweepgate worker`")
    .action((flags: DaemonOptions, command: Command) =>
      withContext(command, async (context) => {
        const stopped = once(stopSignal(), "abort");
        const { startDaemon } = await import("../../daemon/daemon.ts");
        const { fileSource, repositorySource } = await import("../../daemon/config-follower.ts");
        const repository = await repositoryOf(command);
        const source = repository
          ? repositorySource(repository)
          : fileSource((file) => readConfig(file, { isServer: true }));
        if (repository) {
          repository.remember();
          (await import("../server-store.ts")).noteStoreOfThisFolder(context.store.folder);
        }
        const daemon = await startDaemon(context, source, flags);
        print(daemon.url);
        await stopped;
        await daemon.stop();
      }),
    );
}

export function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a port from 0 to 65535.");
  return Number(text);
}
