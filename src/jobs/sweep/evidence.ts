import { existsSync, readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { holdSame } from "../../builds/same-files.ts";
import { changedFiles } from "../../code/changed-files.ts";
import { codeChanges, settingsAmong } from "../../code/changes.ts";
import { installedVersions, uninstalledRequirements } from "../../code/requirements.ts";
import type { Build } from "../../core/model/build.ts";
import { isScript } from "../../core/model/build.ts";
import { entryOf } from "../../core/model/collections.ts";
import type { CodeChanges, Hits } from "../../core/model/coverage.ts";
import { addHits } from "../../core/model/coverage.ts";
import type { Pair } from "../../core/model/side.ts";
import { sides } from "../../core/model/side.ts";
import type { Trace } from "../../core/model/trace.ts";
import { isPackage } from "../../core/model/trace.ts";
import type { ChangeReach } from "../../core/proof/change-reach.ts";
import { reachOfChange } from "../../core/proof/change-reach.ts";
import type { Evidence } from "../../core/proof/evidence.ts";
import type { BuildCode } from "../../core/proof/modules.ts";
import type { Outline } from "../../core/proof/outline.ts";
import { settingsFor } from "../../runner/setup.ts";
import { hitsOfSweep } from "../../store/sweep-pages.ts";
import { pathFrom } from "../../system/paths.ts";
import type { Context } from "../context.ts";
import { buildFiles, readyBuild } from "../parsing/builds.ts";
import { onBothSides } from "./both-sides.ts";
import type { Sweeping } from "./sweeping.ts";

/** How the builds differ, and which source can reach what of that. */
export async function changeEvidence(
  sweeping: Sweeping,
  traces: Pair<Trace>,
): Promise<Omit<Evidence, "traces" | "confirmation" | "rulings" | "golden">> {
  const { context, builds } = sweeping;
  const files = await onBothSides((side) => buildFiles(context, builds[side]));
  const bothTraces = [traces.baseline, traces.candidate];
  const code = await codeChanges(files.baseline, files.candidate, bothTraces);
  // An adapter that the baseline borrows is the same on both sides.
  const lent = builds.baseline.adapter?.file === undefined || isAbsolute(builds.baseline.adapter.file);
  if (lent) code.untraced = code.untraced.filter((file) => file !== builds.candidate.adapter?.file);

  const isMeasured = bothTraces.every(({ notMeasured }) => notMeasured === null);
  const used = bothTraces.flatMap(({ loaded, alsoUsed }) => [...Object.keys(loaded), ...alsoUsed]);
  const changed = changedFiles(files.baseline, { ...files.candidate, data: [...files.candidate.data, ...used] });
  return {
    code,
    reach: isMeasured ? await findReach(sweeping, code, files, traces) : null,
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
  return reachOfChange({
    code,
    sources: plan.sources,
    builds: await onBothSides((side) => codeOfBuild(context, files[side], traces[side])),
    hits,
    unmeasured,
    packages: code.dependenciesChanged ? await changedPackages(sweeping, traces) : [],
    settings: mayReadAnything ? code.untraced : settingsAmong(code.untraced, Object.values(traces)),
  });
}

export async function codeOfBuild({ config }: Context, build: Build, trace: Trace): Promise<BuildCode> {
  const { outlineOf } = await import("../../code/outline.ts");
  const adapter = pathFrom(build.root, settingsFor(build, config.parser).adapter ?? "");
  const texts = new Map<string, string | undefined>();
  const outlines = new Map<string, Outline | undefined>();
  const read = (file: string) =>
    entryOf(texts, file, () => {
      const path = join(build.root, file);
      const isOurs = isScript(file) && (file === adapter || Object.hasOwn(build.files, file)) && existsSync(path);
      return isOurs ? readFileSync(path, "utf8") : undefined;
    });
  const { prepareToParse } = await import("../../code/syntax.ts");
  for (const file of Object.keys(trace.loaded)) await prepareToParse(file, read(file) ?? "");
  return {
    trace,
    files: Object.keys(build.files),
    adapter,
    textOf: (file) => read(file) ?? "",
    outlineOf: (file) =>
      entryOf(outlines, file, () => {
        const text = read(file);
        return text === undefined ? undefined : outlineOf(file, text);
      }),
  };
}

/** The loaded packages whose files differ. An upgrade of a linter is in no source's reach. */
async function changedPackages({ context, builds }: Sweeping, traces: Pair<Trace>): Promise<string[]> {
  const loaded = [...new Set(sides.flatMap((side) => Object.values(traces[side].uses).flat()))].filter(isPackage);
  if (loaded.length === 0) return [];
  const { baseline, candidate } = await onBothSides((side) => readyBuild(context, builds[side]));
  return loaded.filter((name) => !holdSame(baseline, candidate, name));
}
