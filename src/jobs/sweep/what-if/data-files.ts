import { isScript } from "../../../core/model/build.ts";
import { spread } from "../../../core/model/collections.ts";
import { sides } from "../../../core/model/side.ts";
import { usersOf } from "../../../core/proof/evidence.ts";
import { pageText } from "../../../core/text/page-text.ts";
import { changedEntries, goalsOfEntries } from "../../../core/what-if/entries.ts";
import type { Goal, LinesOf } from "../../../core/what-if/goals.ts";
import { type Asking, readSpecimen } from "./asking.ts";

const mostPagesSearched = 24;
/** Node and the compilers read these for themselves. */
const settings = /(^|\/)(package|[jt]sconfig[^/]*)\.json$/;

/** A goal for each changed entry of a text file that both builds have and that pages read. */
export async function entryGoals({ sweeping, specimens, measured }: Asking, linesOf: LinesOf): Promise<Goal[]> {
  const { code, traces } = measured.evidence;
  const goals: Goal[] = [];
  for (const file of code.untraced.filter((name) => traces.candidate.alsoUsed.includes(name))) {
    const [before = "", after = ""] = sides.map((side) => linesOf(side, file).join("\n"));
    if (isScript(file) || settings.test(file) || [before, after].some((text) => !text || text.includes("\0"))) continue;
    const sources = usersOf(measured.evidence, file).loadedBy;
    const readers = specimens.filter(({ source }) => sources.includes(source));
    if (readers.length === 0) continue;

    const loaded = new Set(
      readers.flatMap(({ hits }) => Object.keys(hits.candidate)).filter((name) => name in traces.candidate.loaded),
    );
    const mentions = [...loaded].map((name) => linesOf("candidate", name).join("\n"));
    const isFelt = readers.some(({ differs }) => differs);
    // Where no record changed, an entry counts as unused whatever names it.
    for (const specimen of isFelt ? spread(readers, mostPagesSearched) : []) {
      const { real, bytes } = await readSpecimen(sweeping, specimen);
      const { headers, encoding, params, url } = real.page;
      mentions.push(pageText(bytes, headers, encoding), JSON.stringify([params, url, real.candidate.outcome]));
    }
    goals.push(
      ...goalsOfEntries(changedEntries(file, before, after), {
        file,
        sources,
        isFelt,
        mentions: [...mentions, ...sources],
      }),
    );
  }
  return goals;
}
