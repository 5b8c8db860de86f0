import { releasedName } from "../core/release/release.ts";
import { visible } from "../core/text/words.ts";
import type { HandedOver } from "../jobs/release/hand-over.ts";
import { releaseSummary } from "../report/releases.ts";
import { printJson, remark } from "./output.ts";
import type { Seat } from "./seat.ts";

/** `more` are lines on the sweep that was released. */
export function printRelease(
  seat: Seat,
  { release, announcement }: HandedOver,
  json: boolean | undefined,
  more: string[] = [],
): void {
  const { number, kind, reason } = release;
  const name = releasedName(release);
  const headline =
    kind === "rollback"
      ? `Rolled back to ${name}, as release ${number}: ${reason}`
      : `Promoted ${name} as release ${number}${reason ? `, by override: ${reason}` : "."}`;
  if (json) printJson(release);
  else seat.print([visible(headline), ...releaseSummary(release), ...more].join("\n"));
  if (!announcement) return;
  const { waitsBecause } = announcement;
  if (waitsBecause === null) remark(`The ${kind === "rollback" ? kind : "override"} was announced in Slack.`);
  else remark(`Slack was not told (${waitsBecause}). If you run a daemon, it will send the announcement.`);
}
