import type { SweptPage } from "../../../core/model/planned-page.ts";
import { isAsset } from "../../../core/programs/requests.ts";
import type { Measured } from "../../../core/proof/standings.ts";
import { pageText } from "../../../core/text/page-text.ts";
import type { LinesOf } from "../../../core/what-if/goals.ts";
import type { Terms } from "../../../core/what-if/made-up.ts";
import type { Specimen } from "../../../core/what-if/specimens.ts";
import type { WhatIf } from "../../../core/what-if/what-if.ts";
import { sweptPage } from "../../../store/sweep-pages.ts";
import type { Sweeping } from "../sweeping.ts";
import type { MadeUpRuns } from "./runs.ts";

/** A page of this size takes one run of the budget, and a larger one as many more as it is larger. */
const bytesOfARun = 100_000;
const heaviestRun = 6;
/** A program starts anew for each, often with a browser. One that was recorded for over a minute counts double. */
const runOfAProgram = 12;
const mostResponses = 2;

/** What the two parts of what-if share. */
export interface Asking {
  sweeping: Sweeping;
  /** Those of the sources that load changed code. */
  specimens: Specimen[];
  measured: Measured;
  linesOf: LinesOf;
  terms: Terms;
  runs: MadeUpRuns;
  /** What has been found so far. */
  whatIf: WhatIf;
}

export async function readSpecimen({ context: { store }, id }: Sweeping, { position }: Specimen) {
  const real = sweptPage(store, id, position) as SweptPage;
  const bytes = await store.blobs.get(real.page.blob);
  const text = () => pageText(bytes, real.page.headers, real.page.encoding);
  const { program } = real.page;
  const weight = program
    ? runOfAProgram * ((program.tookMs ?? 0) > 60_000 ? 2 : 1)
    : Math.min(Math.max(1, bytes.length / bytesOfARun), heaviestRun);
  return { real, bytes, text, weight };
}

/** The first responses that a page's parser may ask for. */
export function responsesOf({ context: { store } }: Sweeping, { page }: SweptPage) {
  const all = [...page.declared, ...page.recorded].flatMap(({ blob, ...rest }) =>
    blob && blob !== page.blob && !isAsset(rest) ? { blob, ...rest } : [],
  );
  return Promise.all(
    all.slice(0, mostResponses).map(async (one) => ({ ...one, body: await store.blobs.get(one.blob) })),
  );
}
