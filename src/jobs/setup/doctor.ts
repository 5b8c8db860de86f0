import { accessSync, constants, mkdirSync } from "node:fs";
import { basename } from "node:path";
import { cacheFolder } from "../../builds/cache.ts";
import { hasWorkingTree } from "../../builds/repository.ts";
import { launchChromium } from "../../capture/chromium.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { conceal, type Environment } from "../../core/model/environment.ts";
import { messageOf, UserError } from "../../core/model/errors.ts";
import { roomNeededBy } from "../../core/model/source.ts";
import type { ScheduledSweep } from "../../core/model/sweep.ts";
import { withheldNote } from "../../core/proof/staged.ts";
import { buildName } from "../../core/text/phrases.ts";
import { listSome, plural, shortId } from "../../core/text/words.ts";
import { currentRelease } from "../../store/decisions.ts";
import { requireRoom } from "../../store/disk.ts";
import { capturedSources } from "../../store/snapshots.ts";
import { printedBy } from "../../system/program.ts";
import { whyNoNamespaces } from "../../system/sandbox.ts";
import type { Context } from "../context.ts";
import { buildContext, buildInService, resolveSpec } from "../parsing/builds.ts";
import { requireAdapter, withLocalExecutor } from "../parsing/executor.ts";
import type { RepositoryConfig } from "../repository-config.ts";
import { resolveConfigured } from "../service/baseline.ts";
import { type Diagnosis, type HealthCheck, neededIf, type SideNeeds } from "./health-check.ts";
import { serviceChecks } from "./service-checks.ts";

interface DoctorOptions {
  sendTest: boolean;
  sideNeeds: (context: Context) => SideNeeds;
  repository?: RepositoryConfig;
}

/** Looks at all that this machine needs for a config. One problem does not hide the next. */
export async function* runHealthChecks(
  openContext: () => Promise<Context>,
  environment: Environment,
  { sendTest, sideNeeds, repository }: DoctorOptions,
): AsyncGenerator<Diagnosis> {
  let context: Context | undefined;
  const open = async () => {
    context = await openContext();
    const { file, commit } = context.config;
    return `${commit ? `${basename(file)} of ${shortId(commit)}` : file}, with ${plural(context.config.sources.length, "source")}`;
  };
  async function* run(checks: HealthCheck[]): AsyncGenerator<Diagnosis> {
    for (const [name, look] of checks) {
      const { state, detail } = await diagnose(look);
      yield { name, state, detail: conceal(detail, context?.config.variables ?? {}) };
    }
  }
  try {
    yield* run([
      ["node", () => process.versions.node],
      ["git", lookAtGit],
      ["config", open],
    ]);
    if (context && repository) yield* run([["repository", () => lookAtRepository(repository)]]);
    if (context) yield* run(projectChecks(context, sideNeeds(context)));
    yield* run(serviceChecks(context, environment, sendTest));
  } finally {
    context?.store.db.close();
  }
}

async function diagnose(look: HealthCheck[1]): Promise<Omit<Diagnosis, "name">> {
  try {
    const found = await look();
    return typeof found === "string" ? { state: "ok", detail: found } : { state: "note", detail: found.note };
  } catch (error) {
    return { state: "problem", detail: messageOf(error) };
  }
}

async function lookAtGit(): Promise<string> {
  const version = await printedBy("git --version");
  if (!version) throw new UserError("git is not on PATH. Install it (apt-get install git).");
  return version.replace("git version ", "");
}

/** The config above may be the last good one. */
async function lookAtRepository(repository: RepositoryConfig): Promise<string> {
  const commit = await repository.newestCommit();
  await repository.load(commit);
  return `the default branch is at ${shortId(commit)}`;
}

function projectChecks(context: Context, side: SideNeeds): HealthCheck[] {
  const { config, environment } = context;
  const renders = config.sources.some(({ render, retired }) => render && !retired);
  return [
    ["store", () => lookAtStore(context)],
    ["cache", () => lookAtCache(context)],
    ["network", lookAtNamespaces],
    [
      "openssl",
      () =>
        neededIf(
          config.sources.some(({ program }) => program),
          "a source with `run`",
          lookAtOpenSsl,
        ),
    ],
    ["parser", () => lookAtParser(context)],
    ...config.sweeps.map((entry): HealthCheck => [`sweep ${entry.name}`, () => lookAtSweep(context, entry)]),
    ["variables", () => lookAtVariables(context)],
    ["chromium", () => neededIf(renders || side.chromium, "`render` and `audit`", () => lookAtChromium(environment))],
    ...side.checks,
  ];
}

function lookAtStore({ config, store }: Context) {
  requireRoom(store, roomNeededBy(config.sources));
  const hasPages = capturedSources(store).length > 0 || config.sources.some(({ files }) => files.length > 0);
  if (hasPages) return store.folder;
  return {
    note: `${store.folder} has no snapshots yet. Take some with \`sweepgate capture\` or \`sweepgate import\`.`,
  };
}

function lookAtCache(context: Context): string {
  const folder = cacheFolder(buildContext(context));
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    return folder;
  } catch (error) {
    throw new UserError(`${folder} cannot be written (${messageOf(error)}). Set SWEEPGATE_CACHE to another folder.`);
  }
}

function lookAtNamespaces() {
  const why = whyNoNamespaces();
  if (!why) return "closed for every parser, by a namespace that also hides the store";
  return {
    note:
      `This system gives no namespaces (${why}), so only proxies and hooks close a parser's network, and nothing hides the store. ` +
      "On a daemon, sweeping an unmerged branch then takes the scope decide. On Linux, install util-linux and iproute2, and allow user namespaces.",
  };
}

async function lookAtOpenSsl(): Promise<string> {
  const version = await printedBy("openssl version");
  if (!version) throw new UserError("openssl is not on PATH. Install it (apt-get install openssl).");
  return version;
}

/** Installs, builds and loads the working tree or, for a deployment, the build in service. */
async function lookAtParser(context: Context) {
  requireAdapter(context);
  const isWorkingTree = hasWorkingTree(buildContext(context)) && context.config.sweeps.length === 0;
  const build = await (isWorkingTree ? resolveSpec(context) : buildInService(context));
  const { runs } = await withLocalExecutor(context, (executor) =>
    executor.run({ build, instrument: false, fresh: true, pages: [] }, {}),
  );
  const withheld = withheldNote(runs.map(({ trace }) => trace));
  return withheld ? { note: `${nameOf(build)} loads. ${withheld}` } : `${nameOf(build)} loads`;
}

async function lookAtSweep(context: Context, { baseline, candidate }: ScheduledSweep) {
  const from = await resolveConfigured(context, currentRelease(context.store) ? "promoted" : baseline);
  const span = `${nameOf(from)} -> ${nameOf(await resolveConfigured(context, candidate))}`;
  if (!hasWorkingTree(buildContext(context))) return span;
  return {
    note: `${span}. parser.repo is a folder, which is never fetched. To follow a remote, use \`daemon --repo URL\`.`,
  };
}

function nameOf(build: BuildRef): string {
  return buildName({ ...build, commit: build.origin.kind === "git" ? build.origin.commit : undefined });
}

function lookAtVariables({ config: { parser, variables } }: Context): string {
  const unset = parser.hiddenVariables.filter((name) => !(name in variables));
  if (unset.length === 0) return "all that the config reads are set";
  throw new UserError(`Captures need ${listSome(unset, 8)}, which the environment lacks. Export before you capture.`);
}

async function lookAtChromium(environment: Environment): Promise<string> {
  const browser = await launchChromium(environment);
  await browser.close();
  return browser.version();
}
