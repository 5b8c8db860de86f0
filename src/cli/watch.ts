import { once } from "node:events";
import { basename, isAbsolute, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { watch as watchFiles } from "chokidar";
import { messageOf, UserError } from "../core/model/errors.ts";
import type { SweepRequest } from "../core/model/sweep.ts";
import { visible } from "../core/text/words.ts";
import type { Context } from "../jobs/context.ts";
import { withLocalExecutor } from "../jobs/parsing/executor.ts";
import type { OnPlan } from "../jobs/sweep/plan.ts";
import { Provisional } from "../jobs/sweep/provisional.ts";
import { removeReportFiles } from "../jobs/sweep/report-files.ts";
import { sweepNow } from "../jobs/sweep/sweep.ts";
import { renderProvisional, renderTerminal } from "../report/terminal.ts";
import { deleteSweep } from "../store/sweeps.ts";
import { readConfig } from "./context.ts";
import { errorText, print, remark } from "./output.ts";
import type { Seat } from "./seat.ts";
import { colors, readSeatedSweep, withSweepProgress, writeReportFiles } from "./sweep-output.ts";

/** Editors write a file in several steps. */
const settleMs = 40;
/** To stop a parser is to lose its warm process, so after a save it may finish what is quick. */
const finishingMs = 1000;
const unwatched = new Set(["node_modules", ".git", "__pycache__", ".venv"]);

interface Output {
  seat: Seat;
  out?: string;
  json?: boolean;
  note(id: string): void;
}

/** Sweeps the affected snapshots now and after every save, until `stop`. */
export async function watch(start: Context, request: SweepRequest, output: Output, stop: AbortSignal): Promise<void> {
  let saved = new AbortController();
  const watcher = watchProject(start, request, output).on("all", () => saved.abort());
  watcher.on("error", (error) => remark(visible(`Some saves may be missed (${messageOf(error)}).`)));
  // Unlike `once`, this waits on through such an error.
  await new Promise<void>((ready) => watcher.once("ready", ready));
  const rounds = new Rounds(start, { ...request, affected: true }, output, stop);
  while (!stop.aborted) {
    saved = new AbortController();
    const signal = AbortSignal.any([saved.signal, stop]);
    await rounds.run(signal).catch((error) => {
      if (!signal.aborted && !(error instanceof UserError)) throw error;
      if (!signal.aborted) remark(errorText(error));
    });
    if (!signal.aborted) {
      remark(colors.dim("\nWatching for changes. Ctrl-C ends it.\n"));
      await once(signal, "abort");
    }
    await setTimeout(settleMs);
  }
  await Promise.all([watcher.close(), rounds.close()]);
}

/** What follows each save: the provisional verdict, and then the sweep. */
class Rounds {
  readonly #request: SweepRequest;
  readonly #output: Output;
  readonly #stop: AbortSignal;
  #provisional: Provisional;
  #lastSweep: string | undefined;

  constructor(start: Context, request: SweepRequest, output: Output, stop: AbortSignal) {
    this.#request = request;
    this.#output = output;
    this.#stop = stop;
    this.#provisional = new Provisional(start);
  }

  async run(signal: AbortSignal): Promise<void> {
    const { out, json } = this.#output;
    if (out) await removeReportFiles(out);
    const context = await this.#readContext();
    signal.throwIfAborted();
    const patient = AbortSignal.any([this.#stop, delayed(signal, finishingMs)]);
    // Whatever is wrong, the sweep will meet it too, and say it better.
    const found = await this.#provisional.verdict(patient).catch(unlessOurs);
    signal.throwIfAborted();
    if (found) print(renderProvisional(found, colors));
    const report = await this.#sweep(
      context,
      signal,
      json ? undefined : (...plan) => this.#provisional.notePlan(...plan),
    );
    await this.#provisional.getReady(report, patient).catch(unlessOurs);
  }

  close(): Promise<void> {
    return this.#provisional.close();
  }

  async #readContext(): Promise<Context> {
    const { context } = this.#provisional;
    const config = { ...(await readConfig(context.config.file)), store: context.config.store };
    if (!isDeepStrictEqual(config, context.config)) {
      await this.close();
      this.#provisional = new Provisional({ ...context, config });
    }
    return this.#provisional.context;
  }

  async #sweep(context: Context, signal: AbortSignal, onPlan?: OnPlan) {
    const { seat, out, json, note } = this.#output;
    const report = await withLocalExecutor(context, (executor) =>
      withSweepProgress((onProgress) => sweepNow(context, executor, this.#request, { signal, onProgress, onPlan })),
    );
    // Only the newest stays in the history, for `show` and `accept`.
    if (this.#lastSweep) deleteSweep(context.store, this.#lastSweep);
    this.#lastSweep = report.id;
    note(report.id);
    const reading = await readSeatedSweep(seat, report.id);
    if (out) await writeReportFiles(seat, reading, out);
    if (json) print(JSON.stringify(reading.report));
    else seat.print(renderTerminal(reading.report, colors));
    return report;
  }
}

function unlessOurs(error: unknown): undefined {
  if (!(error instanceof UserError)) throw error;
}

function delayed(signal: AbortSignal, ms: number): AbortSignal {
  const later = new AbortController();
  signal.addEventListener("abort", () => void setTimeout(ms, null, { ref: false }).then(() => later.abort()));
  return later.signal;
}

function watchProject({ config }: Context, { candidate, intents }: SweepRequest, { out }: Output) {
  const folder = candidate === undefined ? config.parser.repo : /^dir:(.*)/.exec(candidate)?.[1];
  if (folder === undefined || (candidate === undefined && !isAbsolute(folder))) {
    throw new UserError("--watch needs a folder as the candidate. Leave --candidate out, or give dir:PATH.");
  }
  const ours = new Set([config.store, out && resolve(out)]);
  const paths = [resolve(folder), config.file, config.parser.adapter ?? [], intents ?? []].flat();
  return watchFiles(paths, { ignoreInitial: true, ignored: (path) => ours.has(path) || unwatched.has(basename(path)) });
}
