import { once } from "node:events";
import type { Command } from "commander";
import { withContext } from "../context.ts";
import { stopSignal } from "../interrupt.ts";
import { noteLatest } from "../latest.ts";
import { print, remark } from "../output.ts";
import { portNumber } from "./daemon.ts";

export default function addUi(program: Command): void {
  program
    .command("ui")
    .description("Serve the review page on loopback until stopped, with no schedules, Slack or Redis.")
    .option("--port <port>", "listen on this port (default: a free one)", portNumber)
    .action(({ port = 0 }: { port?: number }, command: Command) =>
      withContext(command, async (context) => {
        // A terminal that is closed sends SIGHUP.
        const stopped = Promise.race([once(stopSignal(), "abort"), once(process, "SIGHUP")]);
        const { startUi } = await import("../../daemon/review/ui.ts");
        const ui = await startUi(context, port, (id) => noteLatest(command, id));
        remark("Open this link, which signs you in. Stop with Ctrl-C.");
        print(ui.url);
        await stopped;
        await ui.stop();
      }),
    );
}
