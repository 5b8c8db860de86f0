import { stripVTControlCharacters } from "node:util";
import type { BuildRef } from "../../core/model/build.ts";
import { UserError } from "../../core/model/errors.ts";
import { concealed, type Outcome } from "../../core/model/outcome.ts";
import type { Page } from "../../core/model/page.ts";
import type { PageResult } from "../../core/model/run.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { nameOfBuild } from "../../core/review/names.ts";
import { outcomeView } from "../../core/review/outcome-view.ts";
import type { ReplayView } from "../../core/review/views.ts";
import { reported } from "../../core/verdict/report-of.ts";
import type { Context } from "../context.ts";
import { buildInService, readyBuild } from "../parsing/builds.ts";
import { withLocalExecutor } from "../parsing/executor.ts";
import { runOnePage } from "../parsing/one-page.ts";
import { pagesOf } from "../parsing/pages.ts";
import { parsePages } from "../parsing/parse.ts";

const mostRecords = 100;
const mostPrints = 20_000;

/**
 * What the build in service puts out on a recording. A good run's console is not kept, so `withConsole` runs the program
 * again for it, past the cache.
 */
export async function replayView(
  context: Context,
  snapshot: Snapshot,
  { withConsole, signal }: { withConsole: boolean; signal: AbortSignal },
): Promise<ReplayView> {
  const [page] = await pagesOf(context, [snapshot]);
  if (!page?.program) throw new UserError(`${snapshot.source} has no \`run\`, so its snapshots are no recordings.`);
  const build = await buildInService(context);
  const cached = async () => {
    const { results } = await withLocalExecutor(context, (executor) =>
      parsePages(context, executor, build, [page], { signal }),
    );
    return (results[0] as PageResult).outcome;
  };
  const outcome = await (withConsole ? runAloud(context, build, page, signal) : cached());
  const view = outcomeView(concealed(outcome, context.config.variables), page.program, mostRecords);
  return { ...view, build: nameOfBuild(reported(build)) };
}

async function runAloud(context: Context, ref: BuildRef, page: Page, signal: AbortSignal): Promise<Outcome> {
  let prints = "";
  const onPrint = (text: string) => {
    prints = (prints + text).slice(-mostPrints);
  };
  const { outcome } = await runOnePage(context, await readyBuild(context, ref), page, { signal, onPrint });
  return { ...outcome, prints: stripVTControlCharacters(prints).trim() };
}
