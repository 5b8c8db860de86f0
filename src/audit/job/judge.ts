import { recordsOf } from "../../core/compare/compare.ts";
import type { Outcome } from "../../core/model/outcome.ts";
import type { Source } from "../../core/model/source.ts";
import { globMatches } from "../../core/text/pattern.ts";
import { formatCount } from "../../core/text/words.ts";
import type { Context } from "../../jobs/context.ts";
import { auditSettings } from "../config/settings.ts";
import { cardRegions } from "../readers/layout-reader.ts";
import { claimOf, type Fields } from "../rules/fields.ts";
import { loadFault, readingFault } from "../rules/page.ts";
import { type AuditTerms, raiseQuestions } from "../rules/questions.ts";
import { ReadingError } from "../rules/reading.ts";
import { type AuditedPage, noCounts, type Ruling } from "../rules/report.ts";
import { decideAudit, focusOf } from "../rules/rule.ts";
import type { Load } from "./load.ts";
import type { Readers } from "./readers.ts";

export type JudgedPage = Pick<AuditedPage, "counts" | "matches" | "elsewhere"> & { rulings: Ruling[] };

/** Titles that fit no other exactly are compared each with each. */
const mostItems = 1000;

/** Has both readers read one page, and holds the build's records against what they saw. */
export async function judgePage(
  { config }: Context,
  readers: Readers,
  { source, fields }: { source: Source; fields?: Fields },
  { view, input }: Load,
  outcome: Outcome,
): Promise<JudgedPage> {
  const records = recordsOf(outcome);
  const counts = { ...noCounts(), records: records.length };
  const unverifiable = (detail: string): JudgedPage => ({
    counts,
    matches: [],
    elsewhere: [],
    rulings: [{ kind: "unverifiable", detail }],
  });
  const { sample, ignore } = auditSettings(config);
  const terms: AuditTerms = {
    fields,
    timezone: source.timezone,
    exact: readers.first.exact,
    byOcr: readers.second.name === "ocr",
    sample,
    seed: input.blob,
    ignores: (title) => ignore.some((glob) => globMatches(glob, title)),
  };

  const unloaded = loadFault(input, outcome);
  if (unloaded) return unverifiable(unloaded);
  try {
    const first = await readers.first.read(view);
    if (Math.max(records.length, first.items.filter(({ plain }) => !plain).length) > mostItems) {
      return unverifiable(
        `The page has over ${formatCount(mostItems)} items, the audit's limit. Ask the site for smaller pages.`,
      );
    }
    const questions = raiseQuestions(first, fields ? records.map((record) => claimOf(record, fields)) : [], terms);
    const unread = readingFault(questions, first, source);
    if (unread) return unverifiable(unread);

    const second = await readers.second.read(
      view,
      focusOf(questions, () => cardRegions(view.layout)),
    );
    const decided = decideAudit(questions, first, second, terms);
    return {
      rulings: decided.rulings,
      counts: { ...counts, ...decided.counts },
      matches: decided.matches.map(({ title, region }) => ({ title, box: region?.box })),
      elsewhere: questions.elsewhere.map(({ title }) => title),
    };
  } catch (error) {
    if (error instanceof ReadingError) return unverifiable(error.message);
    throw error;
  }
}
