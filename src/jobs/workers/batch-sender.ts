import { isAbsolute } from "node:path";
import { packBuild } from "../../builds/archive.ts";
import type { BuildRef, ParserSettings } from "../../core/model/build.ts";
import type { Environment } from "../../core/model/environment.ts";
import type { RunResult } from "../../core/model/run.ts";
import { realPath } from "../../system/paths.ts";
import type { Context } from "../context.ts";
import { buildContext, buildFiles } from "../parsing/builds.ts";
import type { Batch, BatchOptions, Executor } from "../parsing/executor.ts";
import { Memo } from "../parsing/memo.ts";
import { type AdapterBundle, pinAdapterBundle } from "./adapter-bundle.ts";
import type { WorkerBatch, WorkerReply } from "./protocol.ts";
import { stampsOf } from "./stamps.ts";

/** The daemon's side of parsing on another machine: what it sends, and how much of the answer it believes. */
export class BatchSender {
  readonly #context: Context;
  readonly #local: Executor;
  readonly #bundle = new Memo<AdapterBundle>(Number.POSITIVE_INFINITY);
  readonly #roles = new Memo<WorkerBatch["roles"]>();

  constructor(context: Context, local: Executor) {
    this.#context = context;
    this.#local = local;
  }

  async prepare(batch: Batch): Promise<WorkerBatch> {
    const roles = await this.#roles.get(batch.build.id, async () => {
      const { code, data } = await buildFiles(this.#context, batch.build);
      return { code, data };
    });
    const parser = sentSettings(this.#context);
    return {
      ...batch,
      roles,
      parser,
      bundle: await this.#bundle.get("", () => pinAdapterBundle(this.#context, parser)),
    };
  }

  pack(ref: BuildRef): Promise<Uint8Array> {
    return packBuild(ref, buildContext(this.#context));
  }

  /** A worker's result with our own stamps, or the reason why it may differ from what we would get. */
  review(batch: Batch, answer: WorkerReply): RunResult | string {
    const reviewed = "gaveUp" in answer ? answer.gaveUp : restamp(batch, answer.result, this.#context.environment);
    // The likeliest cause is that the adapter was edited since it was sent.
    if (typeof reviewed === "string") this.#bundle.forget("");
    return reviewed;
  }

  /** A failure may come from anything that a worker lacks, so only those that happen here too count. */
  async withOwnFailures(batch: Batch, { results, runs }: RunResult, options: BatchOptions): Promise<RunResult> {
    const failed = results.flatMap(({ outcome }, place) =>
      outcome.kind === "failure" && outcome.cause !== "timedOut" ? place : [],
    );
    if (failed.length === 0) return { results, runs };
    if (batch.fresh) return this.#local.run(batch, options);
    const own = await this.#local.run(
      { ...batch, pages: batch.pages.filter((_, place) => failed.includes(place)) },
      options,
    );
    return {
      results: results.map((result, place) => own.results[failed.indexOf(place)] ?? result),
      runs: [
        ...runs.map(({ trace, pages }) => ({ trace, pages: pages.filter((place) => !failed.includes(place)) })),
        ...own.runs.map(({ trace, pages }) => ({ trace, pages: pages.flatMap((place) => failed[place] ?? []) })),
      ],
    };
  }
}

/** A trace names all that the parser read or looked for. If each is here as it was there, so are the outcomes. */
function restamp({ pages }: Batch, { results, runs }: RunResult, environment: Environment): RunResult | string {
  if (results.length !== pages.length) return "it did not answer every page";
  const restamped: RunResult["runs"] = [];
  for (const run of runs) {
    const inputs: Record<string, string> = {};
    for (const [input, stamp] of Object.entries(run.trace.inputs)) {
      const { own, portable } = stampsOf(input, environment);
      if (portable !== stamp) return `it ${stamp === "absent" ? "lacks" : "has another"} ${input}`;
      inputs[input] = own;
    }
    restamped.push({ ...run, trace: { ...run.trace, inputs } });
  }
  return { results, runs: restamped };
}

/** A git URL may hold a login, and a worker has no use for it. */
function sentSettings({ config: { parser } }: Context): ParserSettings {
  return {
    ...parser,
    url: undefined,
    repo: isAbsolute(parser.repo) ? realPath(parser.repo) : "a git URL",
    adapter: parser.adapter && realPath(parser.adapter),
    configFolder: realPath(parser.configFolder),
  };
}
