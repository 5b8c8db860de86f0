import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import writeFileAtomic from "write-file-atomic";
import { cacheFolder } from "../builds/cache.ts";
import { messageOf, UserError } from "../core/model/errors.ts";
import { idOf } from "../core/model/hash.ts";
import { isLatest, nameOneOf } from "../core/text/latest.ts";
import { visible } from "../core/text/words.ts";
import { readSweeps } from "../jobs/operations/sweeps.ts";
import { realPath } from "../system/paths.ts";
import { git } from "./checkout.ts";
import { namedConfig } from "./context.ts";
import { remark } from "./output.ts";
import { hasProject, remoteOf, type Seat, withLocalSeat, withRemoteSeat, withSeat } from "./seat.ts";

// A store holds everybody's sweeps, so its newest may be one that the user has never seen. `latest` is the last sweep
// that was started from this checkout, and only the checkout can know that.

interface Latest {
  /** Null until there is a sweep to name. One that broke off must not leave the word to the sweep before it. */
  id: string | null;
  /** The daemon that ran it, and whether `--remote` named that. */
  daemon?: { url: string; byFlag: boolean };
}

export const sweepArgument = 'its id, the start of it, or "latest": the last one that was started from this checkout';

export function noteLatest(command: Command, id: string | null, url?: string): void {
  const daemon = url === undefined ? undefined : { url, byFlag: command.optsWithGlobals().remote !== undefined };
  try {
    const file = noteFile(command);
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic.sync(file, JSON.stringify({ id, daemon } satisfies Latest));
  } catch (error) {
    if (id) remark(visible(`warning: Name this sweep by its id, ${id}, and not as "latest" (${messageOf(error)}).`));
  }
}

/** Runs a command on the sweep that it names, where that sweep is. Only one that `reads` may fall back on the newest. */
export function withSweep<T>(
  command: Command,
  name: string,
  use: "reads" | "decides" | "releases",
  work: (seat: Seat, sweep: string) => Promise<T>,
): Promise<T> {
  if (!isLatest(name)) return withSeat(command, (seat) => work(seat, name));
  const latest = readLatest(command);
  const url = placeOf(command, latest);
  const onSeat = async (seat: Seat) => {
    if (!latest?.id && use === "reads") return work(seat, name);
    if (!latest?.id) {
      const why = latest
        ? "The last sweep that was started from this checkout has no verdict"
        : "No sweep was started from this checkout";
      const { sweeps } = await seat.perform(readSweeps, { limit: 5 });
      throw new UserError(`${why}, so "latest" names none. ${nameOneOf(sweeps)}`);
    }
    if (use === "releases" && url === undefined && remoteOf(command) !== undefined) {
      throw new UserError(
        `The sweep ${latest.id} ran on this machine, and a daemon releases only what it has swept. ` +
          "Push the change, and sweep it with --candidate. To release on this machine's store, add --local.",
      );
    }
    return work(seat, latest.id);
  };
  return url === undefined ? withLocalSeat(command, onSeat) : withRemoteSeat(command, url, onSeat);
}

/** A daemon's URL, or undefined for this machine. The command's own flag comes first. */
function placeOf(command: Command, latest: Latest | undefined): string | undefined {
  const { remote, local } = command.optsWithGlobals();
  if (!latest || remote !== undefined || local) return remoteOf(command);
  if (!latest.daemon) return undefined;
  return latest.daemon.byFlag ? latest.daemon.url : (remoteOf(command) ?? latest.daemon.url);
}

function readLatest(command: Command): Latest | undefined {
  try {
    return JSON.parse(readFileSync(noteFile(command), "utf8"));
  } catch {
    return undefined;
  }
}

/** One for each config. Git's own folder is never committed, and goes when the checkout does. */
function noteFile(command: Command): string {
  const top = hasProject(command) ? undefined : git("rev-parse", "--show-toplevel");
  const config = realPath(resolve(top ?? "", namedConfig(command) ?? "sweepgate.yaml"));
  const gitFolder = git("-C", dirname(config), "rev-parse", "--absolute-git-dir");
  const folder = gitFolder ?? cacheFolder({ environment: process.env });
  return join(folder, "sweepgate-latest", idOf(config).slice(0, 16));
}
