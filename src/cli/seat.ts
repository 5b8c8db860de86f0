import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { UserError } from "../core/model/errors.ts";
import { type Seating, seatedText } from "../core/text/seat.ts";
import type { DaemonClient } from "../daemon/client.ts";
import type { Context } from "../jobs/context.ts";
import type { AnswerLine, Perform } from "../jobs/operations/operation.ts";
import { daemonUrl } from "./arguments.ts";
import { namedConfig, withContext } from "./context.ts";
import { print, remark } from "./output.ts";

/** Where a command works: on the store of the config at hand, or on a daemon's. The command is written once for both. */
export class Seat {
  readonly perform: Perform;
  readonly seating: Seating;
  /** Set when the store is a daemon's. */
  readonly daemon: DaemonClient | undefined;

  constructor(store: Context | DaemonClient, seating: Seating) {
    this.seating = seating;
    this.daemon = "store" in store ? undefined : store;
    this.perform = "store" in store ? performHere(store) : performThere(store);
  }

  /** For text that may offer a command. Data is printed as it is. */
  print(text: string): void {
    print(seatedText(text, this.seating));
  }

  remark(text: string): void {
    remark(seatedText(text, this.seating));
  }
}

export function addSeatOptions(command: Command): Command {
  return command
    .option("--remote <url>", "work on the daemon at this URL (default: $SWEEPGATE_URL); its token is $SWEEPGATE_TOKEN")
    .addOption(new Option("--local", "work on this machine's store, whatever $SWEEPGATE_URL says").conflicts("remote"));
}

/** The daemon that the flags or the environment name. */
export function remoteOf(command: Command): string | undefined {
  const { remote, local } = command.optsWithGlobals<{ remote?: string; local?: boolean }>();
  if (remote !== undefined) return daemonUrl(remote);
  const ambient = process.env.SWEEPGATE_URL?.trim();
  return ambient && !local ? daemonUrl(ambient) : undefined;
}

export function hasProject(command: Command): boolean {
  return existsSync(namedConfig(command) ?? "sweepgate.yaml");
}

export function withSeat<T>(command: Command, work: (seat: Seat) => Promise<T>): Promise<T> {
  const url = remoteOf(command);
  return url === undefined ? withLocalSeat(command, work) : withRemoteSeat(command, url, work);
}

export function withLocalSeat<T>(command: Command, work: (seat: Seat, context: Context) => Promise<T>): Promise<T> {
  const seating = { flags: process.env.SWEEPGATE_URL?.trim() ? ["--local"] : [], hasProject: true };
  return withSeatedErrors(seating, () => withContext(command, (context) => work(new Seat(context, seating), context)));
}

/** It needs no config here: the daemon has its own. */
export async function withRemoteSeat<T>(command: Command, url: string, work: (seat: Seat) => Promise<T>): Promise<T> {
  const { DaemonClient } = await import("../daemon/client.ts");
  const client = new DaemonClient(url, process.env.SWEEPGATE_TOKEN?.trim());
  const isAmbient = command.optsWithGlobals().remote === undefined && url === remoteOf(command);
  const seating = { flags: isAmbient ? [] : ["--remote", url], hasProject: hasProject(command) };
  return withSeatedErrors(seating, () => work(new Seat(client, seating))).finally(() => client.close());
}

/** What `promoted` stands for on a daemon, as a clone can name it. */
export async function promotedCommitOf(remote: Seat): Promise<string> {
  const { readSetting } = await import("../jobs/operations/setting.ts");
  const { promotedCommit } = await remote.perform(readSetting, {});
  if (promotedCommit) return promotedCommit;
  throw new UserError("The daemon has promoted no commit. Name a revision in place of `promoted`.");
}

function withSeatedErrors<T>(seating: Seating, work: () => Promise<T>): Promise<T> {
  return work().catch((error) => {
    if (error instanceof UserError) error.message = seatedText(error.message, seating);
    throw error;
  });
}

function performHere(context: Context): Perform {
  return async (operation, input, { onItem = () => {}, onProgress = () => {}, signal } = {}) =>
    operation.run(context, input, { emit: onItem, onProgress, signal });
}

/** A refusal that the daemon's own code made. */
class RemoteError extends UserError {
  override readonly errorCode: string;

  constructor(message: string, code: string) {
    super(message);
    this.errorCode = code;
  }
}

function performThere(client: DaemonClient): Perform {
  return async (operation, input, { onItem, onProgress, signal } = {}) => {
    for await (const text of client.lines(`/api/operations/${operation.name}`, { body: Object(input), signal })) {
      const line = answerLineOf(text, client);
      if ("result" in line) return line.result as never;
      if ("error" in line) throw new RemoteError(line.error, line.code);
      if ("item" in line) await onItem?.(line.item as never);
      else onProgress?.(...line.progress);
    }
    const state = operation.scope === "read" ? "What had arrived is sound" : "It may or may not have done the work";
    throw new RemoteError(`The daemon at ${client.url} stopped answering midway. ${state}. Run this again.`, "refused");
  };
}

function answerLineOf(text: string, { url }: DaemonClient): AnswerLine {
  if (/^\{"(item|progress|result|error)":/.test(text)) return JSON.parse(text);
  throw new UserError(`What answers at ${url} is no Sweepgate daemon. Check the URL, and any sign-in in front of it.`);
}
