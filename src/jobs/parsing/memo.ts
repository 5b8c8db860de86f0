/** Remembers what some work gave, but no failure, and only for a while: a daemon outlives what it has on disk. */
export class Memo<T> {
  readonly #lifeMs: number;
  readonly #entries = new Map<string, { value: Promise<T>; until: number }>();

  constructor(lifeMs = 10 * 60_000) {
    this.#lifeMs = lifeMs;
  }

  get(key: string, work: () => Promise<T>): Promise<T> {
    for (const [old, { until }] of this.#entries) if (until < performance.now()) this.#entries.delete(old);
    const known = this.#entries.get(key);
    if (known) return known.value;
    const entry = { value: work(), until: Number.POSITIVE_INFINITY };
    this.#entries.set(key, entry);
    entry.value.then(
      () => Object.assign(entry, { until: performance.now() + this.#lifeMs }),
      () => Object.assign(entry, { until: 0 }),
    );
    return entry.value;
  }

  forget(key: string): void {
    this.#entries.delete(key);
  }
}
