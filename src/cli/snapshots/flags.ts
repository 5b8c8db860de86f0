import { UserError } from "../../core/model/errors.ts";
import { readSetting } from "../../jobs/operations/setting.ts";
import type { SnapshotFilter } from "../../jobs/snapshots/choose.ts";
import { instantFlag } from "../arguments.ts";
import type { Seat } from "../seat.ts";

/** The flags of `snapshots` itself, which its subcommands see too. */
export interface Flags {
  json?: boolean;
  source?: string[];
  since?: string;
  latest?: boolean;
  quarantined?: boolean;
}

export async function selectionOf(seat: Seat, { source, since, latest }: Flags): Promise<SnapshotFilter> {
  const timezone = since === undefined ? "" : (await seat.perform(readSetting, {})).timezone;
  return { sources: source, since: instantFlag("--since", since, timezone), latest };
}

/** Pruning the whole store when one source was named would be a bad surprise. */
export function refuseSelection({ source, since, latest, quarantined }: Flags, command: string): void {
  if (!(source || since || latest || quarantined)) return;
  throw new UserError(
    `\`snapshots ${command}\` works on the whole store. Leave out --source, --since, --latest and --quarantined.`,
  );
}
