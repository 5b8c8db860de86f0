import { showValue } from "../model/change.ts";
import type { Json } from "../model/json.ts";
import { additionsTo } from "./additions.ts";
import { type Alteration, alterationsOf } from "./alterations.ts";
import type { Body } from "./body.ts";
import { cheapest, type Hints } from "./hints.ts";
import { itemsOf } from "./items.ts";
import type { PageChange } from "./made-up.ts";
import type { Part } from "./parts.ts";
import { nameOf, type Place, slotsOf } from "./slots.ts";

const mostItems = 5;

/** A way to vary a page: the same change in several of its items, or one change to the whole. */
export interface Variation {
  cost: number;
  changes(): PageChange[];
}

/** The ways to vary a body, the likeliest to reach the hinted code first. `owner` is "the page", or names a response. */
export function variationsOf(body: Body, owner: string, records: readonly Json[], hints: Hints): Variation[] {
  return [...ofParts(body, owner, records, hints), ...ofWhole(body, owner, hints)].sort((a, b) => a.cost - b.cost);
}

/** The ways to vary a source's `params`, which must stay an object. */
export function variationsOfParams(body: Body, hints: Hints): Variation[] {
  const isInside = ({ edits }: PageChange) => edits.every((edit) => "start" in edit && edit.start > 0);
  return ofParts(body, "the params", [], hints).map(({ cost, changes }) => ({
    cost,
    changes: () => changes().filter(isInside),
  }));
}

function ofParts(body: Body, owner: string, records: readonly Json[], hints: Hints): Variation[] {
  const items = itemsOf(body, records, mostItems);
  return slotsOf(body, items, hints).flatMap(({ cost, places }) => {
    const [first, second] = places as [Place, Place?];
    const [sample] = first.parts;
    const isItem = sample === first.item?.part;
    // Something new is most often looked for in an item, or in the whole page.
    const isHolder = isItem || sample.names[0] === "body" || sample.parent?.kind === "page";
    const isField = first.item?.fields.has(sample) ?? false;
    const alterations = [
      ...alterationsOf(body, hints, sample, isField, second?.parts[0]).map((one) => ({
        ...one,
        cost: one.cost * cost,
      })),
      ...additionsTo(body, hints, sample).map((one) => ({
        ...one,
        cost: one.cost * (isItem ? 3 : isHolder ? 5 : 6 + 3 * cost),
      })),
    ];
    return alterations.map((alteration) => ({
      cost: alteration.cost,
      changes: () => places.flatMap((place) => changeAt(place, alteration, body, owner) ?? []),
    }));
  });
}

function changeAt({ item, parts }: Place, alteration: Alteration, body: Body, whose: string): PageChange | undefined {
  const { says } = alteration;
  const planted = (alteration.isTelling?.() ?? true) ? alteration.planted : undefined;
  // Neighbours in JSON share a comma, so only one of them can go.
  const edited = says === undefined && parts[0].parent?.kind === "array" ? parts.slice(0, 1) : parts;
  const edits = edited
    .flatMap((part: Part) => alteration.edit(part) ?? [])
    .filter(({ start, end, bytes }) => body.rawOf([start, end]) !== bytes);
  if (edits.length === 0) return undefined;
  const owner = item ? `item ${item.number}` : whose;
  const written = nameOf(parts[0], item?.part);
  const name = edits.length > 1 ? written.replaceAll("[0]", "[]") : written;
  const subject = name ? `${owner}${owner.endsWith("params") ? "'" : "'s"} \`${name}\`` : owner;
  const dropped = name ? `${owner} had no \`${name}\`` : `${owner} were gone`;
  return { edits, words: says === undefined ? dropped : `${subject} ${says}`, item: item?.number, planted };
}

function ofWhole(body: Body, owner: string, hints: Hints): Variation[] {
  const { blob, raw, top } = body;
  const variation = (cost: number, edit: PageChange["edits"][number], says: string, planted?: string) => ({
    cost,
    changes: () => [{ edits: [edit], words: `${owner} ${says}`, planted }],
  });
  const nearest = (...words: string[]) => Math.min(10, ...words.flatMap((word) => hints.words.get(word) ?? []));
  const [onError, onStatus] = [nearest("catch", "except"), nearest("status", "ok", "statuscode")];
  const statuses = [...hints.numbers.keys()].filter(
    (number) => number >= 300 && number < 600 && Number.isInteger(number),
  );
  return [
    variation(3, body.splice([0, raw.length], ""), "were empty"),
    variation(onError, body.splice([raw.length >> 1, raw.length], ""), "broke off halfway"),
    variation(onError, { blob, status: 0 }, "could not be fetched"),
    ...[...statuses, 500].map((status) =>
      variation(1.5 * onStatus, { blob, status }, `came with the status ${status}`),
    ),
    ...cheapest(hints.texts, 6).map(([text, cost]) => {
      const edit = body.splice([0, raw.length], body.written(text, { ...top, kind: "text" }));
      return variation(4 * cost, edit, `said only ${showValue(text, 60)}`, text);
    }),
  ];
}
