import { UserError } from "../../core/model/errors.ts";
import type { Context } from "../../jobs/context.ts";
import type { SnapshotFilter } from "../../jobs/snapshots/choose.ts";
import { instantFlag } from "../arguments.ts";

/** The flags of `snapshots` itself, which its subcommands see too. */
export interface Flags {
  json?: boolean;
  source?: string[];
  since?: string;
  latest?: boolean;
  quarantined?: boolean;
}

export function selectionOf({ config }: Context, { source, since, latest }: Flags): SnapshotFilter {
  return { sources: source, since: instantFlag("--since", since, config.timezone), latest };
}

/** Pruning the whole store when one source was named would be a bad surprise. */
export function refuseSelection({ source, since, latest, quarantined }: Flags, command: string): void {
  if (!(source || since || latest || quarantined)) return;
  throw new UserError(
    `\`snapshots ${command}\` works on the whole store. Leave out --source, --since, --latest and --quarantined.`,
  );
}
