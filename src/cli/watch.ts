import { once } from "node:events";
import { basename, isAbsolute, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { watch as watchFiles } from "chokidar";
import { messageOf, UserError } from "../core/model/errors.ts";
import type { Report } from "../core/model/report.ts";
import type { SweepRequest } from "../core/model/sweep.ts";
import { plural, visible } from "../core/text/words.ts";
import type { Context } from "../jobs/context.ts";
import { resolveSpec } from "../jobs/parsing/builds.ts";
import { type Executor, withLocalExecutor } from "../jobs/parsing/executor.ts";
import { findPage, finishedSweep } from "../jobs/sweep/finished.ts";
import { recheck } from "../jobs/sweep/recheck.ts";
import { removeReportFiles } from "../jobs/sweep/report-files.ts";
import { sweepNow } from "../jobs/sweep/sweep.ts";
import { changeLines, indent, renderTerminal } from "../report/terminal.ts";
import { deleteSweep } from "../store/sweeps.ts";
import { readConfig } from "./context.ts";
import { errorText, print, remark } from "./output.ts";
import type { Seat } from "./seat.ts";
import { colors, readSeatedSweep, withSweepProgress, writeReportFiles } from "./sweep-output.ts";

/** Editors write a file in several steps. */
const settleMs = 60;
const mostRechecked = 8;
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
  let last: Report | undefined;
  while (!stop.aborted) {
    saved = new AbortController();
    const signal = AbortSignal.any([saved.signal, stop]);
    try {
      if (output.out) await removeReportFiles(output.out);
      const context = { ...start, config: { ...(await readConfig(start.config.file)), store: start.config.store } };
      const report = await sweepOnce(context, { ...request, affected: true }, last, output, signal);
      // Only the newest stays in the history, for `show` and `accept`.
      if (last) deleteSweep(context.store, last.id);
      last = report;
    } catch (error) {
      if (!signal.aborted && !(error instanceof UserError)) throw error;
      if (!signal.aborted) remark(errorText(error as UserError));
    }
    if (!signal.aborted) {
      remark(colors.dim("\nWatching for changes. Ctrl-C ends it.\n"));
      await once(signal, "abort");
    }
    await setTimeout(settleMs);
  }
  await watcher.close();
}

async function sweepOnce(
  context: Context,
  request: SweepRequest,
  last: Report | undefined,
  output: Output,
  signal: AbortSignal,
) {
  const report = await withLocalExecutor(context, async (executor) => {
    if (last && !output.json) {
      await showLastDiffering(context, executor, request, last, signal).catch((error) => {
        // It is only a preview. A broken candidate is for the sweep to judge, and the last sweep may have been pruned.
        if (!(error instanceof UserError)) throw error;
      });
    }
    return withSweepProgress((onProgress) => sweepNow(context, executor, request, { signal, onProgress }));
  });
  const { seat, out, json, note } = output;
  note(report.id);
  const reading = await readSeatedSweep(seat, report.id);
  if (out) await writeReportFiles(seat, reading, out);
  if (json) print(JSON.stringify(reading.report));
  else seat.print(renderTerminal(reading.report, colors));
  return report;
}

/** The first answer after a save: what became of the snapshots that differed last time, side effects first. */
async function showLastDiffering(
  context: Context,
  executor: Executor,
  request: SweepRequest,
  last: Report,
  signal: AbortSignal,
) {
  const ids = new Set(last.groups.flatMap(({ examples }) => examples.map(({ snapshot }) => snapshot)));
  const pages = [...ids].slice(0, mostRechecked).map((id) => findPage(context, last.id, id));
  if (pages.length === 0) return;
  const build = await resolveSpec(context, request.candidate);
  const found = await recheck(context, executor, finishedSweep(context, last.id), build, pages, { signal });
  const differing = found.filter(({ differences }) => differences.length > 0);
  print(
    `Of ${plural(pages.length, "snapshot")} that differed last time, ${plural(differing.length, "still does", "still do")}.`,
  );
  for (const { swept, differences } of differing.slice(0, 3)) {
    const examples = differences.slice(0, 1).flatMap((change) => changeLines({ ...swept, ...change }, colors));
    print(indent(examples).join("\n"));
  }
  print("");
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
