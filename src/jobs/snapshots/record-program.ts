import { defaultBaseline } from "../../builds/baseline.ts";
import { hasWorkingTree } from "../../builds/repository.ts";
import { Network } from "../../capture/network.ts";
import { type CaptureFailure, failureOfPage } from "../../core/drift/failure.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { sha256 } from "../../core/model/hash.ts";
import { concealed, type Outcome } from "../../core/model/outcome.ts";
import type { Page } from "../../core/model/page.ts";
import { type RecordedResponse, type Snapshot, withId } from "../../core/model/snapshot.ts";
import type { Program, Source } from "../../core/model/source.ts";
import type { Instant } from "../../core/model/time.ts";
import { headerOfRun, hostsElsewhere, variablesOf, withVariables } from "../../core/programs/recording.ts";
import { askedHeader } from "../../core/snapshots/matching.ts";
import { listSome, plural } from "../../core/text/words.ts";
import { newestCapture, snapshotsOf } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { buildContext, buildInService, readyBuild, resolveSpec } from "../parsing/builds.ts";
import { type OnePageOptions, runOnePage } from "../parsing/one-page.ts";
import { pagesOf } from "../parsing/pages.ts";
import { ProgramTape } from "./program-tape.ts";

export interface RecordOptions {
  at: Instant;
  /** The first is the one whose run is recorded. Of the others, only what they ask for besides. */
  builds: BuildRef[];
  signal?: AbortSignal;
  onPrint?: (text: string) => void;
}

/** One run of a program. It has a snapshot if the program got any answer, and came to an end. */
export interface ProgramRecording {
  snapshot?: Snapshot;
  outcome: Outcome;
  error: string | null;
  failure: CaptureFailure | null;
  doubt?: string;
}

/** The build in service. Where someone is at work on a change, also both builds of their next sweep. */
export async function buildsToRecord(context: Context, isForChange: boolean): Promise<BuildRef[]> {
  const builds = [await buildInService(context)];
  if (!isForChange || !hasWorkingTree(buildContext(context))) return builds;
  const candidate = await resolveSpec(context);
  const baseline = await defaultBaseline(buildContext(context), candidate).catch(() => undefined);
  builds.push(candidate, ...(baseline ? [await resolveSpec(context, baseline.commit)] : []));
  return builds.filter(({ codeId }, place) => builds.findIndex((other) => other.codeId === codeId) === place);
}

/** Runs a program on the live sites, and stores the bodies of the answers that it gets. */
export async function recordProgram(
  context: Context,
  source: Source,
  options: RecordOptions,
): Promise<ProgramRecording> {
  const [first, ...others] = options.builds as [BuildRef, ...BuildRef[]];
  const network = new Network({ environment: context.environment, signal: options.signal });
  try {
    const { tape, outcome, tookMs, responses } = await runLive(context, source, first, network, options);
    const trouble = troubleOf(source.program as Program, tape, outcome);
    const pages = responses.filter((response) => tape.pages.has(response));
    const main = pages.find(({ status }) => status >= 200 && status < 300) ?? pages.find(({ status }) => status > 0);
    if (!main || (outcome.kind === "failure" && outcome.cause === "timedOut")) return { outcome, ...trouble };

    const snapshot = {
      source: source.id,
      url: main.url.replace(/\?.*/s, ""),
      status: main.status,
      headers: { ...main.headers, ...headerOfRun({ tookMs, variables: tape.maskedVariables }) },
      capturedAt: options.at,
      blob: main.blob,
      bytes: (await context.store.blobs.get(main.blob)).length,
      encoding: null,
      screenshot: null,
      responses,
      quarantined: null,
    };
    for (const build of others)
      responses.push(...(await answersBesides(context, source, build, snapshot, network, options)));
    return { snapshot: withId(snapshot), outcome, ...trouble };
  } finally {
    await network.close();
  }
}

/** A build runs on the live sites only if the recording lacks something that it asks for. */
async function answersBesides(
  context: Context,
  source: Source,
  build: BuildRef,
  snapshot: Omit<Snapshot, "id">,
  network: Network,
  options: RecordOptions,
): Promise<RecordedResponse[]> {
  const [page] = await pagesOf(context, [snapshot]);
  if (!(await run(context, build, page as Page, { signal: options.signal })).unanswered) return [];
  const nameOf = ({ method, url, requestBody, headers }: RecordedResponse) =>
    [method, url, requestBody, headers[askedHeader]].join();
  const known = new Set(snapshot.responses.map(nameOf));
  const { responses } = await runLive(context, source, build, network, options);
  return responses.filter((response) => !known.has(nameOf(response)));
}

async function runLive(context: Context, source: Source, build: BuildRef, network: Network, options: RecordOptions) {
  const { store, config } = context;
  const { at, signal, onPrint } = options;
  const written = source.program as Program;
  const program = withVariables(written, config.variables);
  const variables = Object.fromEntries(variablesOf(written).map((name) => [name, config.variables[name] ?? ""]));
  const last = newestCapture(store, source.id);
  const earlier = last ? snapshotsOf(store, last.id).flatMap(({ responses }) => responses) : [];
  const tape = new ProgramTape(store, network, source, variables, earlier);
  const blank = {
    source: source.id,
    url: "",
    status: 200,
    headers: {},
    blob: sha256(""),
    encoding: null,
    responses: [],
  };
  const [page] = await pagesOf(context, [{ ...blank, capturedAt: at }]);
  const start = performance.now();
  const outcome = await run(
    context,
    build,
    { ...(page as Page), program },
    { signal, onPrint, answer: (request) => tape.answer(request) },
  );
  return { tape, outcome, tookMs: Math.round(performance.now() - start), responses: await tape.finish() };
}

async function run(context: Context, ref: BuildRef, page: Page, options: OnePageOptions): Promise<Outcome> {
  const { outcome } = await runOnePage(context, await readyBuild(context, ref), page, options);
  return concealed(outcome, context.config.variables);
}

/** One shop of several that refuses is a doubt. When all do, or the program fails, the capture has failed. */
function troubleOf(
  program: Program,
  { pages, misses }: ProgramTape,
  outcome: Outcome,
): Pick<ProgramRecording, "error" | "failure" | "doubt"> {
  const refused = [...pages].filter(({ status }) => status === 0 || (status >= 400 && status !== 404));
  const [first] = refused;
  const failure = first && (first.status === 0 ? "down" : failureOfPage(first));
  const blocked =
    failure === "blocked"
      ? ". A recording is fetched by Sweepgate, so the site sees another TLS client than yours"
      : "";
  const what =
    first && `${first.url}: ${misses.find(({ url }) => url === first.url)?.why ?? `status ${first.status}`}${blocked}`;
  if (first && refused.length === pages.size) return { error: what ?? null, failure: failure ?? null };
  if (outcome.kind === "failure" && outcome.cause === "timedOut")
    return {
      error: `${outcome.message}. If it never ends, set \`stopWhenIdle: 20s\` on the source. If it is only slow, raise its \`timeout\``,
      failure: null,
    };
  if (pages.size === 0) {
    const tried = hostsElsewhere(outcome, program).map(({ host }) => host);
    const instead =
      tried.length > 0
        ? `. It asked ${listSome(tried)}, which \`hosts\` does not list`
        : outcome.kind === "failure"
          ? `: ${outcome.message}`
          : ". Check its `run`";
    return { error: `the program asked none of its hosts for a page${instead}`, failure: null };
  }
  if (outcome.kind === "failure") return { error: outcome.message, failure: failure ?? "changed" };
  return { error: null, failure: null, doubt: what && `${plural(refused.length, "request")} failed, such as ${what}` };
}
