import { isAbsolute, join } from "node:path";
import { holdSame } from "../../builds/same-files.ts";
import { changedFiles } from "../../code/changed-files.ts";
import { codeChanges, settingsAmong } from "../../code/changes.ts";
import { installedVersions, uninstalledRequirements } from "../../code/requirements.ts";
import type { Build } from "../../core/model/build.ts";
import { entryOf } from "../../core/model/collections.ts";
import type { CodeChanges, Hits } from "../../core/model/coverage.ts";
import { addHits } from "../../core/model/coverage.ts";
import type { Describer } from "../../core/model/description.ts";
import type { Pair } from "../../core/model/side.ts";
import { sides } from "../../core/model/side.ts";
import type { Trace } from "../../core/model/trace.ts";
import { isPackage } from "../../core/model/trace.ts";
import type { ChangeReach } from "../../core/proof/change-reach.ts";
import { reachOfChange } from "../../core/proof/change-reach.ts";
import type { Evidence } from "../../core/proof/evidence.ts";
import { adapterFiles, settingsFor } from "../../runner/setup.ts";
import { hitsOfSweep } from "../../store/sweep-pages.ts";
import { buildFiles, readyBuild } from "../parsing/builds.ts";
import { onBothSides } from "./both-sides.ts";
import { codeOfBuild } from "./build-code.ts";
import type { Sweeping } from "./sweeping.ts";

type ChangeEvidence = Omit<Evidence, "traces" | "confirmation" | "rulings" | "golden">;

/** How the builds differ, and which source can reach what of that. */
export async function changeEvidence(sweeping: Sweeping, traces: Pair<Trace>): Promise<ChangeEvidence> {
  const { context, builds } = sweeping;
  const { measures } = traces.candidate;
  if (!measures) return gatherEvidence(sweeping, traces);
  // Only the parser's own command can read code in its language. The candidate's reads both builds.
  const { CommandDescriber } = await import("../../runner/describer.ts");
  const { parser } = context.config;
  const openSetup = async () => ({ build: await readyBuild(context, builds.candidate), parser, instrument: false });
  const describer = new CommandDescriber(measures, openSetup, context.environment);
  return gatherEvidence(sweeping, traces, describer).finally(() => describer.close());
}

async function gatherEvidence(sweeping: Sweeping, traces: Pair<Trace>, describer?: Describer): Promise<ChangeEvidence> {
  const { context, builds } = sweeping;
  const files = await onBothSides((side) => buildFiles(context, builds[side]));
  const bothTraces = [traces.baseline, traces.candidate];
  const code = await codeChanges(files.baseline, files.candidate, bothTraces, describer);
  // An adapter that the baseline borrows is the same on both sides.
  const lent = builds.baseline.adapter === undefined || isAbsolute(builds.baseline.adapter.configFolder);
  const adapters = adapterFiles(settingsFor(files.candidate, context.config.parser));
  if (lent) code.untraced = code.untraced.filter((file) => !adapters.includes(join(files.candidate.root, file)));

  const isMeasured = bothTraces.every(({ notMeasured }) => notMeasured === null);
  const used = bothTraces.flatMap(({ loaded, alsoUsed }) => [...Object.keys(loaded), ...alsoUsed]);
  const changed = changedFiles(files.baseline, { ...files.candidate, data: [...files.candidate.data, ...used] });
  return {
    code,
    reach: isMeasured ? await findReach(sweeping, code, files, traces, describer) : null,
    untracedCode: code.untraced.filter((file) => sides.some((side) => files[side].code.includes(file))),
    uninstalled: await uninstalledRequirements(files, context.config.parser, () =>
      onBothSides(async (side) => installedVersions(await readyBuild(context, builds[side]), traces[side])),
    ),
    isUnedited: changed.every(({ path, before }) => !before && !used.includes(path)),
  };
}

async function findReach(
  sweeping: Sweeping,
  code: CodeChanges,
  files: Pair<Build>,
  traces: Pair<Trace>,
  describer: Describer | undefined,
): Promise<ChangeReach> {
  const { context, id, plan } = sweeping;
  if (code.lines.length + code.untraced.length === 0 && !code.dependenciesChanged)
    return { reached: [], withoutPages: [] };
  const unmeasured = new Set<string>();
  const hits = { baseline: new Map<string, Hits>(), candidate: new Map<string, Hits>() };
  for (const side of sides) {
    for (const row of hitsOfSweep(context.store, id, side)) {
      const own: Hits | null = JSON.parse(row.hits);
      if (own)
        addHits(
          entryOf(hits[side], row.source, () => ({})),
          own,
        );
      else unmeasured.add(row.source);
    }
  }
  // A build step, or a subprocess, may read any file where we cannot see it.
  const mayReadAnything = context.config.parser.build || sides.some((side) => traces[side].incomplete);
  const builds = await onBothSides((side) =>
    codeOfBuild(context, files[side], traces[side], sweeping.outlines, describer),
  );
  const facts = {
    code,
    sources: plan.sources,
    builds,
    hits,
    unmeasured,
    packages: code.dependenciesChanged ? await changedPackages(sweeping, traces) : [],
    settings: mayReadAnything ? code.untraced : settingsAmong(code.untraced, Object.values(traces)),
  };
  // Each outline may lead to more files, so the search is repeated until it lacks none.
  while (true) {
    const reach = reachOfChange(facts);
    const fetched = await onBothSides((side) => builds[side].fetchOutlines());
    if (!fetched.baseline && !fetched.candidate) return reach;
  }
}

/** The loaded packages whose files differ. An upgrade of a linter is in no source's reach. */
async function changedPackages({ context, builds }: Sweeping, traces: Pair<Trace>): Promise<string[]> {
  const used = sides.map((side) => new Set(Object.values(traces[side].uses).flat()));
  const loaded = [...new Set(used.flatMap((names) => [...names]))].filter(isPackage);
  if (loaded.length === 0) return [];
  const { baseline, candidate } = await onBothSides((side) => readyBuild(context, builds[side]));
  // A Python package outside the builds goes by its whole path.
  return loaded.filter(
    (name) => !(isAbsolute(name) ? used.every((names) => names.has(name)) : holdSame(baseline, candidate, name)),
  );
}
