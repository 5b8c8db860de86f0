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
import { Runner } from "../../runner/runner.ts";
import type { Context } from "../context.ts";
import { processOptions, readyBuild } from "../parsing/builds.ts";
import { withLocalExecutor } from "../parsing/executor.ts";
import { pagesOf } from "../parsing/pages.ts";
import { parsePages } from "../parsing/parse.ts";
import { scheduledBuild } from "../service/scheduled-checks.ts";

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
  const build = await scheduledBuild(context);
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
  const { store, config } = context;
  let prints = "";
  const build = await readyBuild(context, ref);
  const runner = new Runner({
    ...processOptions(context),
    readBlob: (hash) => store.blobs.get(hash),
    onPrint(text) {
      prints = (prints + text).slice(-mostPrints);
    },
  });
  const { results } = await runner
    .run({ build, parser: config.parser, instrument: false }, [page], { signal })
    .finally(() => runner.close());
  return { ...(results[0] as PageResult).outcome, prints: stripVTControlCharacters(prints).trim() };
}
