import { UserError } from "../../model/errors.ts";
import { fieldOf, type JsonObject } from "../../model/json.ts";
import type { Instant } from "../../model/time.ts";
import { listSome, plural } from "../../text/words.ts";
import type { ListedPage, Listing } from "../listing.ts";
import {
  countOf,
  lineOf,
  type PatchLine,
  type Pile,
  rowKeyOf,
  type Sides,
  type Sighting,
  Sightings,
} from "../patch.ts";
import { columnFor, holdsWholeRecords, type TableHead } from "./columns.ts";
import { FieldColumns, type TableShape, WholeRecords } from "./shapes.ts";

/** Holds a user's table against what a build lists. Give it all the pages, and then all the rows. */
export class TableComparison {
  readonly #listing: Listing;
  readonly #shape: TableShape;
  readonly #sightings: Sightings;
  readonly #compared: Set<string>;
  #sourceColumn: string | undefined;
  /** For each source that has records: when they were seen, and one of their keys. */
  readonly #listed = new Map<string, { seenAt: Instant; key: JsonObject }>();
  /** Sources in the table that Sweepgate has never heard of. */
  readonly #foreign = new Set<string>();
  /** Sources that differ, and whose newer pages the scraper has seen, so that a patch would put old values back. */
  readonly withheld = { drifted: new Set<string>(), outdated: new Set<string>() };
  /** How many keys have more rows than records. */
  doubled = 0;
  #rows = 0;
  #newest = 0;

  constructor(listing: Listing, head: TableHead, pile: Pile<Sighting>) {
    this.#listing = listing;
    this.#shape = holdsWholeRecords(listing.key, head.columns)
      ? new WholeRecords(listing, head)
      : new FieldColumns(listing, head);
    this.#sightings = new Sightings(pile, listing.rules);
    this.#compared = new Set(listing.sources.filter((id) => !listing.unread.some(({ source }) => source === id)));
    this.#sourceColumn = columnFor("source", head.columns);
  }

  /** How many were compared. */
  get rows(): number {
    return this.#rows;
  }

  addPage({ source, seenAt, records }: ListedPage): void {
    this.#newest = Math.max(this.#newest, seenAt);
    for (const record of records) {
      // A record's own field `source` may be a shop's name, and then its column says nothing of ours.
      const isOwnField = this.#listed.size === 0 && (fieldOf(record, "source") ?? source) !== source;
      if (isOwnField && this.#shape instanceof FieldColumns) this.#sourceColumn = undefined;
      const key = rowKeyOf(record, this.#listing.key);
      if (key || !this.#listed.has(source)) this.#listed.set(source, { seenAt, key: key ?? {} });
      this.#shape.learn(record);
      this.#add({ side: "after", source, key, record, seenAt });
    }
  }

  addRow(cells: JsonObject): void {
    const source = this.#sourceOf(cells);
    if (source !== null && !this.#compared.has(source)) {
      const { sources, otherSources } = this.#listing;
      if (![...sources, ...otherSources].includes(source) && this.#foreign.size < 100) this.#foreign.add(source);
      return;
    }
    const listed = source === null ? this.#listed.values().next().value : this.#listed.get(source);
    const { key, held } = this.#shape.take(cells, listed?.key);
    this.#rows++;
    this.#add({ side: "before", source, key, record: held, seenAt: listed?.seenAt ?? this.#newest });
  }

  /** What was not compared. It throws where a patch would be nonsense. */
  notes(): string[] {
    const foreign = listSome([...this.#foreign].map((source) => `"${source}"`));
    if (this.#rows === 0 && this.#foreign.size > 0) {
      throw new UserError(
        `The table's column \`source\` holds ${foreign}, and no source's id, such as ${listSome(this.#listing.sources)}. Export the ids there, or leave the column out.`,
      );
    }
    const onForeign = `It leaves alone the rows of ${plural(this.#foreign.size, "source")} that Sweepgate does not know: ${foreign}.`;
    return [...(this.#rows > 0 ? this.#shape.notes() : []), ...(this.#foreign.size > 0 ? [onForeign] : [])];
  }

  /** Whether keys may collide only because the table does not say whose each row is. */
  get mixesSources(): boolean {
    return this.#sourceColumn === undefined && this.#listed.size > 1;
  }

  pairs(): Iterable<Sides> {
    return this.#sightings.pairs();
  }

  lineFor({ before, after }: Sides): PatchLine | undefined {
    // The row may be of a source that could not be read.
    if (!after && this.#sourceColumn === undefined && this.#listing.unread.length > 0) return undefined;
    if (before && after?.key && countOf(before) > countOf(after)) {
      this.doubled++;
      const { source, key } = after;
      const seenAt = new Date(after.seenAt).toISOString();
      return { source, key, op: "skip", why: "keyCollision", record: null, before: null, seenAt };
    }
    const row = before && { ...before, record: this.#shape.recordOf(before.record, after?.record) };
    const { rules, drifted, outdated } = this.#listing;
    const line = lineOf({ before: row, after }, rules);
    const suspects = line ? [...drifted, ...outdated].filter((source) => source === (line.source ?? source)) : [];
    for (const source of suspects) this.withheld[drifted.includes(source) ? "drifted" : "outdated"].add(source);
    return suspects.length > 0 ? undefined : line;
  }

  #add(sighting: Omit<Sighting, "place">): void {
    const source = this.#sourceColumn === undefined ? "" : JSON.stringify(sighting.source);
    this.#sightings.add(sighting, source + this.#shape.idOf(sighting.key));
  }

  #sourceOf(cells: JsonObject): string | null {
    if (this.#sourceColumn !== undefined) return String(cells[this.#sourceColumn] ?? "").trim();
    const candidates = this.#listed.size > 0 ? this.#listed : this.#compared;
    return candidates.size === 1 ? (candidates.keys().next().value ?? null) : null;
  }
}
