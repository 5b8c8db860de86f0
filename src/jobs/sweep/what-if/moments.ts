import { inTurns } from "../../../core/model/collections.ts";
import { pageText } from "../../../core/text/page-text.ts";
import { momentsOf } from "../../../core/what-if/moments.ts";
import { addMoments } from "../../../core/what-if/other-moments.ts";
import { unlikeEachOther } from "../../../core/what-if/specimens.ts";
import { type Asking, readSpecimen } from "./asking.ts";

const mostPages = 6;
/** All that is tried where each moment costs new processes. */
const firstMoments = 6;

export async function tryOtherMoments({ sweeping, specimens, runs, terms, whatIf }: Asking): Promise<void> {
  let left = sweeping.context.config.whatIf.moments;
  const chosen =
    left > 0
      ? unlikeEachOther(
          specimens.filter(({ readsClock }) => readsClock),
          mostPages,
        )
      : [];
  const read = await Promise.all(chosen.map((specimen) => readSpecimen(sweeping, specimen)));
  const all = read.map(({ real, bytes, weight }) => {
    const text = () => pageText(bytes, real.page.headers, real.page.encoding);
    return momentsOf(real, text).map((now) => ({ real, now, changes: [], weight }));
  });
  const pages = inTurns(all).filter(({ weight }) => {
    left -= weight;
    return left >= 0;
  });
  const first = await runs.run(pages.slice(0, firstMoments));
  addMoments(whatIf, [...first, ...(runs.keepsTime ? [] : await runs.run(pages.slice(firstMoments)))], terms);
}
