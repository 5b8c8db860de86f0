import type { CompareSettings } from "../compare/compare.ts";
import { compareItems, describeMisread, type ItemInBoth, type LastRead } from "../compare/same-items.ts";
import { typeOf } from "../compare/shape.ts";
import { fieldsIn, isBlank } from "../compare/substance.ts";
import { groupBy } from "../model/collections.ts";
import { canonical, type Json } from "../model/json.ts";
import type { Redesign } from "../model/report.ts";
import { formatInstant, type Instant } from "../model/time.ts";
import { type Doubt, pinOf } from "../proof/waivers.ts";
import { plural } from "../text/words.ts";
import { fieldsLost } from "./lives.ts";

const mostExamples = 3;
/** Past this many in a source, the rest share a finding. */
const mostMisread = 20;

export type MisreadDoubt = Doubt & { source: string; sentence: string };

interface Turn {
  source: string;
  since: Instant;
  last: LastRead;
  after: Json[];
}

/** The baseline on a source's last old pages, beside the candidate on its first new ones. */
export function redesignOf({ source, since, last, after }: Turn, settings: CompareSettings) {
  const before = last.records;
  const [oldTypes, newTypes] = [typesIn(before), typesIn(after)];
  const retyped = [...oldTypes].flatMap(([field, type]) => {
    const now = newTypes.get(field) ?? type;
    return now === type ? [] : `${field}: ${type} to ${now}`;
  });
  const { inBoth } = compareItems(last, after, settings);
  const misread = inBoth.filter(({ changes }) => changes.length > 0);
  const changes = misread.flatMap(({ key, changes }) =>
    changes.map(({ field, before, after }) => ({ key, field, before, after })),
  );
  const byField = [...groupBy(changes, ({ field }) => field).values()].sort((a, b) => b.length - a.length);
  const redesign: Omit<Redesign, "group"> = {
    source,
    since: formatInstant(since),
    before: { records: before.length, examples: before.slice(0, mostExamples) },
    after: { records: after.length, examples: after.slice(0, mostExamples) },
    fieldsLost: fieldsLost(before, after),
    fieldsGained: fieldsLost(after, before),
    typesChanged: retyped,
    inBoth: {
      records: inBoth.length,
      same: inBoth.length - misread.length,
      differ: byField
        .slice(0, 10)
        .flatMap((own) => own.slice(0, 1).map((first) => ({ ...first, records: own.length }))),
    },
  };
  return { redesign, misread: doubtsOf(source, misread) };
}

function doubtsOf(source: string, misread: ItemInBoth[]): MisreadDoubt[] {
  const doubt = (name: string, items: ItemInBoth[], sentence: string): MisreadDoubt => {
    const pin = pinOf(
      items.map(({ key, changes }) => [key, changes.map(({ path, after }) => [path, canonical(after)])]),
    );
    return { code: "misread", source, subject: `${source} ${name}`, stamps: [], pin, sentence };
  };
  const own = misread
    .slice(0, mostMisread)
    .map((item) =>
      doubt(
        pinOf(item.key),
        [item],
        `An item of ${source} does not read as it did before the redesign. ${describeMisread(item)}.`,
      ),
    );
  const rest = misread.slice(mostMisread);
  if (!rest[0]) return own;
  const count = plural(rest.length, "more item does", "more items do");
  return [
    ...own,
    doubt("others", rest, `In ${source}, ${count} not read as before, such as ${describeMisread(rest[0])}.`),
  ];
}

/** The type of each field's first value that is filled. */
function typesIn(records: readonly Json[]): Map<string, string> {
  const filled = records.flatMap((record) => fieldsIn(record)).filter(([, value]) => !isBlank(value));
  return new Map(filled.toReversed().map(([field, value]) => [field, typeOf(value)]));
}
