import { inTurns } from "../../../core/model/collections.ts";
import { traceLines } from "../../../core/proof/changed-code.ts";
import { pageText } from "../../../core/text/page-text.ts";
import { momentsOf } from "../../../core/what-if/moments.ts";
import { addMoments } from "../../../core/what-if/other-moments.ts";
import { pagesForMoments } from "../../../core/what-if/specimens.ts";
import { type Asking, readSpecimen } from "./asking.ts";

/** All that is tried where each moment costs new processes. */
const firstMoments = 6;

export async function tryOtherMoments({ sweeping, specimens, measured, runs, terms, whatIf }: Asking): Promise<void> {
  let left = sweeping.context.config.whatIf.moments;
  const lines = traceLines(measured.evidence.code.lines, measured.evidence.traces);
  const chosen = left > 0 ? pagesForMoments(specimens, lines) : [];
  const read = await Promise.all(chosen.map((specimen) => readSpecimen(sweeping, specimen)));
  const all = read.map(({ real, bytes, weight }, index) => {
    const text = () => pageText(bytes, real.page.headers, real.page.encoding);
    return momentsOf(real, text, index / read.length).map((now) => ({ real, now, changes: [], weight }));
  });
  const pages = inTurns(all).filter(({ weight }) => {
    left -= weight;
    return left >= 0;
  });
  const first = await runs.run(pages.slice(0, firstMoments));
  addMoments(whatIf, [...first, ...(runs.keepsTime ? [] : await runs.run(pages.slice(firstMoments)))], terms);
}
