import { join } from "node:path";
import { readIfFile } from "../../../builds/packages.ts";
import { entryOf } from "../../../core/model/collections.ts";
import { changedSources, isMeasured } from "../../../core/proof/evidence.ts";
import type { LinesOf } from "../../../core/what-if/goals.ts";
import { noWhatIf, type WhatIf } from "../../../core/what-if/what-if.ts";
import { buildFiles } from "../../parsing/builds.ts";
import { onBothSides } from "../both-sides.ts";
import type { Judged } from "../judge.ts";
import type { Sweeping } from "../sweeping.ts";
import { tryOtherMoments } from "./moments.ts";
import { MadeUpRuns } from "./runs.ts";
import { tryVariations } from "./variations.ts";

/** Looks where the stored pages do not: at other moments, and on pages that are varied until the untested code runs. */
export async function askWhatIf(
  sweeping: Sweeping,
  { judgement, evidence }: Judged,
  instrument: boolean,
): Promise<WhatIf> {
  sweeping.onProgress?.({ step: "whatIf", done: 0, total: 0 });
  const whatIf = noWhatIf();
  const changed = changedSources(evidence);
  const specimens = judgement.madeUp.specimens.all().filter(({ source }) => changed.has(source));
  const { survey } = judgement;
  const asking = {
    sweeping,
    specimens,
    whatIf,
    linesOf: await lineReader(sweeping),
    terms: judgement.terms(),
    runs: new MadeUpRuns(sweeping, instrument),
    // It holds `whatIf`, so code that runs at another moment needs no variation.
    measured: {
      plan: sweeping.plan,
      evidence: { ...evidence, whatIf },
      onPages: survey.onCompared,
      newSources: new Set(survey.newSources.keys()),
      differing: survey.differing,
    },
  };
  await tryOtherMoments(asking);
  if (isMeasured(evidence)) await tryVariations(asking);
  return { ...whatIf, coveredBy: [...judgement.madeUp.covering] };
}

async function lineReader({ context, builds }: Sweeping): Promise<LinesOf> {
  const files = await onBothSides((side) => buildFiles(context, builds[side]));
  const known = new Map<string, string[]>();
  return (side, file) =>
    entryOf(known, `${side} ${file}`, () => {
      const { root, files: own } = files[side];
      return Object.hasOwn(own, file) ? readIfFile(join(root, file)).split(/\r\n?|\n/) : [];
    });
}
