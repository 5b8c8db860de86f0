import type { Command } from "commander";
import { UserError } from "../../core/model/errors.ts";
import { formatSize } from "../../core/text/size.ts";
import { plural } from "../../core/text/words.ts";
import type { Context } from "../../jobs/context.ts";
import type { SnapshotFilter } from "../../jobs/snapshots/choose.ts";
import { type Pulled, pullSnapshots } from "../../jobs/snapshots/pull.ts";
import { withContext } from "../context.ts";
import { printJson, withProgress } from "../output.ts";
import { remoteOf, type Seat, withRemoteSeat } from "../seat.ts";
import { type Flags, selectionOf } from "./flags.ts";

export async function pull(command: Command): Promise<void> {
  const [url, flags] = [remoteOf(command), command.optsWithGlobals<Flags>()];
  if (url === undefined) throw new UserError("No daemon is named. Give its URL with --remote or SWEEPGATE_URL.");
  if (flags.quarantined) throw new UserError("A pull copies whole captures. Leave out --quarantined.");
  await withContext(command, (context) =>
    withRemoteSeat(command, url, async (remote) => {
      const pulled = await pullWithProgress(remote, context, await selectionOf(remote, flags));
      if (flags.json) printJson(pulled);
      else remote.print(describePull(pulled));
    }),
  );
}

export function pullWithProgress(remote: Seat, context: Context, filter: SnapshotFilter): Promise<Pulled> {
  return withProgress("Pulling", (onProgress) => pullSnapshots(context, remote.perform, filter, { onProgress }));
}

export function describePull({ captures, snapshots, bytes, damaged }: Pulled): string {
  const moved = `Pulled ${plural(captures, "capture")}, with ${plural(snapshots, "new snapshot")} (${formatSize(bytes)}).`;
  const left = ` Left out: ${plural(damaged, "capture")} with pages that the daemon cannot read. See \`sweepgate snapshots verify\`.`;
  return (captures > 0 ? moved : "There is nothing new to pull.") + (damaged > 0 ? left : "");
}
