import { Distinct } from "../compare/distinct.ts";
import type { ChangeKind, Occurrence, Standing } from "../model/change.ts";
import { isAboutRecord } from "../model/change.ts";
import { entryOf } from "../model/collections.ts";
import type { Report } from "../model/report.ts";

/** A sweep's records and changes, as occurrences and with each record counted once. */
export class Counts {
  readonly #occurrences = { records: 0, intended: 0, sideEffect: 0, unstable: 0 };
  readonly #distinct = { changed: new Distinct(), intended: new Distinct(), sideEffect: new Distinct() };
  readonly #sources = new Map<string, { records: Distinct; pages: Distinct }>();

  /** `compared` holds the identities of the candidate's records, unless the page was not compared. */
  addPage(source: string, identity: number, compared: readonly number[], records: number): void {
    const own = entryOf(this.#sources, source, () => ({ records: new Distinct(), pages: new Distinct() }));
    own.pages.add(identity);
    for (const record of compared) own.records.add(record);
    this.#occurrences.records += records;
  }

  addChange(standing: Standing, kind: ChangeKind, { source, identity }: Occurrence): void {
    this.#occurrences[standing]++;
    if (kind === "removed") this.#sources.get(source)?.records.add(identity);
    if (standing === "unstable") return;
    this.#distinct[standing].add(identity);
    if (isAboutRecord(kind)) this.#distinct.changed.add(identity);
  }

  /** No stored record has changed by it. */
  addAtOtherMoment({ identity }: Occurrence): void {
    this.#occurrences.sideEffect++;
    this.#distinct.sideEffect.add(identity);
  }

  bySource(): Map<string, { records: number; pages: number }> {
    return new Map(
      [...this.#sources].map(([source, { records, pages }]) => [
        source,
        { records: records.count(), pages: pages.count() },
      ]),
    );
  }

  totals(): Report["counts"] {
    const { records, intended, sideEffect, unstable } = this.#occurrences;
    const distinct = {
      records: [...this.bySource().values()].reduce((sum, size) => sum + size.records, 0),
      changed: this.#distinct.changed.count(),
      intended: this.#distinct.intended.count(),
      sideEffects: this.#distinct.sideEffect.count(),
    };
    return { records, intended, sideEffects: sideEffect, unstable, distinct };
  }
}
