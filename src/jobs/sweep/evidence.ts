import { readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { changedFiles } from "../../code/changed-files.ts";
import { codeChanges, settingsAmong } from "../../code/changes.ts";
import { installedVersions, uninstalledRequirements } from "../../code/requirements.ts";
import { unappliedAmong } from "../../code/unapplied.ts";
import { entryOf } from "../../core/model/collections.ts";
import type { Hits } from "../../core/model/coverage.ts";
import type { Describer } from "../../core/model/description.ts";
import { type Pair, sides } from "../../core/model/side.ts";
import { mergeTraces, type Trace } from "../../core/model/trace.ts";
import type { Evidence } from "../../core/proof/evidence.ts";
import { loadedPackages, type Runs, usersOfChanges } from "../../core/proof/users.ts";
import { adapterFiles, settingsFor } from "../../runner/setup.ts";
import { hitsOfSweep } from "../../store/sweep-pages.ts";
import { buildFiles, processOptions, readyBuild } from "../parsing/builds.ts";
import { onBothSides } from "./both-sides.ts";
import type { Sweeping } from "./sweeping.ts";

const describesPython = 'PATH=.venv/bin:$PATH python3 -m sweepgate "$PWD"';

type ChangeEvidence = Omit<Evidence, "confirmation" | "rulings" | "golden">;

/** How the builds differ, and which source's run used what of that. */
export async function changeEvidence(sweeping: Sweeping, runs: Runs): Promise<ChangeEvidence> {
  const { context, builds } = sweeping;
  const traces = await onBothSides(async (side) => mergeTraces(runs[side].map(({ trace }) => trace)));
  const { measures, loaded } = traces.candidate;
  // One source in another language must not switch the measuring off for the rest.
  if (context.config.sources.every(({ program }) => program) && Object.keys(loaded).length === 0)
    traces.candidate.notMeasured ??= "the program ran no JavaScript or Python that we count";
  if (!measures) return gatherEvidence(sweeping, runs, traces);
  // Only the parser's own command can read code in its language. The candidate's reads both builds.
  const { CommandDescriber } = await import("../../runner/describer.ts");
  // A program has no such command, and Python is the one other language whose lines are counted in it.
  const parser = { ...context.config.parser, command: context.config.parser.command ?? describesPython };
  const openSetup = async () => ({ build: await readyBuild(context, builds.candidate), parser, instrument: false });
  const describer = new CommandDescriber(measures, openSetup, processOptions(context));
  return gatherEvidence(sweeping, runs, traces, describer).finally(() => describer.close());
}

async function gatherEvidence(
  sweeping: Sweeping,
  runs: Runs,
  traces: Pair<Trace>,
  describer?: Describer,
): Promise<ChangeEvidence> {
  const { context, builds, plan } = sweeping;
  const { parser } = context.config;
  const files = await onBothSides((side) => buildFiles(context, builds[side]));
  const adapters = adapterFiles(settingsFor(files.candidate, parser));
  const code = await codeChanges(files.baseline, files.candidate, {
    traces,
    describer,
    countsScripts: !parser.command,
    notSwept: plan.notSwept ?? [],
    adapterText: adapters.map((file) => readFileSync(file, "utf8")).join("\n"),
    loadedTogether: runs.candidate.map(({ trace }) => Object.keys(trace.loaded)),
  });
  // An adapter that the baseline borrows is the same on both sides.
  const lent = builds.baseline.adapter === undefined || isAbsolute(builds.baseline.adapter.configFolder);
  if (lent) code.untraced = code.untraced.filter((file) => !adapters.includes(join(files.candidate.root, file)));

  const bothTraces = [traces.baseline, traces.candidate];
  const used = bothTraces.flatMap(({ loaded, alsoUsed }) => [...Object.keys(loaded), ...alsoUsed]);
  const changed = changedFiles(files.baseline, { ...files.candidate, data: [...files.candidate.data, ...used] });
  const packages = loadedPackages(traces);
  const untracedCode = code.untraced.filter((file) => sides.some((side) => files[side].code.includes(file)));
  // A build step, a program or a subprocess may read any file where we cannot see it.
  const hasPrograms = context.config.sources.some(({ program }) => program);
  const mayReadAnything = parser.build || hasPrograms || bothTraces.some(({ incomplete }) => incomplete);
  const usedByAll = mayReadAnything ? code.untraced : settingsAmong(code.untraced, bothTraces);
  return {
    // Each stamp stands in its run. Here it would only take room.
    traces: { baseline: { ...traces.baseline, used: {} }, candidate: { ...traces.candidate, used: {} } },
    code,
    users: usersOfChanges({ code, runs, usedByAll, packages: packages.changed, filesRun: filesRun(sweeping) }),
    untracedCode,
    unapplied: unappliedAmong(changed, parser, packages),
    uninstalled: await uninstalledRequirements(files, parser, () =>
      onBothSides(async (side) => installedVersions(await readyBuild(context, builds[side]), traces[side])),
    ),
    isUnedited: changed.every(({ path, before }) => !before && !used.includes(path)),
  };
}

/** For each file, the sources whose pages ran code in it. */
function filesRun({ context, id }: Sweeping): Map<string, Set<string>> {
  const sources = new Map<string, Set<string>>();
  for (const { source, hits } of sides.flatMap((side) => hitsOfSweep(context.store, id, side))) {
    for (const file of Object.keys((JSON.parse(hits) as Hits | null) ?? {}))
      entryOf(sources, file, () => new Set()).add(source);
  }
  return sources;
}
