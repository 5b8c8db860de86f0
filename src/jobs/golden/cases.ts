import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { readGolden } from "../../config/golden-file.ts";
import { displayName } from "../../config/yaml-file.ts";
import { defaultSource, type GoldenCase, type GoldenSet } from "../../core/golden/case.ts";
import { type Score, score } from "../../core/golden/score.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { entryOf } from "../../core/model/collections.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Outcome } from "../../core/model/outcome.ts";
import type { Page } from "../../core/model/page.ts";
import { pageKey } from "../../core/model/page.ts";
import { pathFrom, realPath } from "../../system/paths.ts";
import type { Context } from "../context.ts";
import { buildFiles } from "../parsing/builds.ts";
import type { CacheOptions } from "../parsing/cache.ts";
import type { Executor } from "../parsing/executor.ts";
import { type Parsable, pagesOf } from "../parsing/pages.ts";
import { type ParseOptions, parsePages } from "../parsing/parse.ts";

export interface StagedCase {
  golden: GoldenCase;
  page: Page;
}

/** The file that the config names, as it is now. */
export function configuredSet({ config }: Context): GoldenSet | undefined {
  return existsSync(config.golden.file) ? readGolden(config.golden.file, config.timezone) : undefined;
}

/**
 * A build's own copy of the golden file. It is looked for where the config's file lies in the repository or, for a
 * config that is kept elsewhere, as far below the parser's folder as the config's file is below the config.
 */
export async function setInBuild(context: Context, ref: BuildRef): Promise<GoldenSet | undefined> {
  const { config } = context;
  const build = await buildFiles(context, ref);
  const path = [config.parser.repo, config.folder]
    .map((folder) => pathFrom(realPath(folder), realPath(config.golden.file)))
    .find((each) => Object.hasOwn(build.files, each));
  return path === undefined ? undefined : readGolden(join(build.root, path), config.timezone, `${path} of ${ref.spec}`);
}

export function noGoldenFile({ config }: Context): UserError {
  return new UserError(
    `There is no golden file at ${displayName(config.golden.file)}. ` +
      "Start one with `sweepgate golden sample`, or correct `golden` in the config.",
  );
}

/** Each case's page as a parser gets it. What a case leaves out comes from its source in the config. */
export async function stageCases(context: Context, cases: readonly GoldenCase[]): Promise<StagedCase[]> {
  const blobs = new Map<string, Promise<string>>();
  const blobOf = (file: string) => entryOf(blobs, file, async () => context.store.blobs.ensure(await readFile(file)));
  const parsable = await pLimit(16).map(cases, async (golden): Promise<Parsable> => {
    const { page, text = "", status, headers, params, now } = golden;
    const responses = golden.responses.map(async ({ file, ...response }) => ({
      ...response,
      blob: await blobOf(file),
    }));
    return {
      source: golden.source ?? defaultSource,
      url: golden.url ?? "https://golden.invalid/",
      status,
      headers,
      params,
      capturedAt: now,
      blob: page === undefined ? await context.store.blobs.ensure(Buffer.from(text)) : await blobOf(page),
      encoding: page === undefined ? "utf-8" : (golden.encoding ?? null),
      responses: await Promise.all(responses),
    };
  });
  const pages = await pagesOf(context, parsable);
  return cases.map((golden, index) => ({ golden, page: pages[index] as Page }));
}

/** One score for each case, in order. A page that many cases share is parsed once, and no page twice for one build. */
export async function scoreCases(
  context: Context,
  executor: Executor,
  build: BuildRef,
  staged: readonly StagedCase[],
  options: ParseOptions & CacheOptions,
): Promise<Score[]> {
  const pages = new Map(staged.map(({ page }) => [pageKey(page), page]));
  // One process and the file's order, so that even a parser that keeps state between pages repeats itself.
  const settings = { ...options, instrument: false, fresh: true };
  const { results } = await parsePages(context, executor, build, [...pages.values()], settings);
  const outcomes = new Map([...pages.keys()].map((key, index) => [key, results[index]?.outcome]));
  return staged.map(({ golden, page }) => score(golden, outcomes.get(pageKey(page)) as Outcome));
}

/** On a server that follows a repository, the golden file is a copy that the next commit replaces. */
export function requireOwnGoldenFile({ config }: Context): void {
  if (config.commit === undefined) return;
  throw new UserError(
    "The golden set is kept in the repository, so nothing was written. Run this in a clone, and push.",
  );
}
