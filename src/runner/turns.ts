import { entryOf } from "../core/collections.ts";

interface Waiter {
  party: Party;
  places: number;
  start: () => void;
}

interface Party {
  members: number;
  running: number;
}

/** One caller's way to take turns. A task may ask to run with no other beside it. */
export interface Seat {
  shared<T>(task: () => Promise<T>): Promise<T>;
  alone<T>(task: () => Promise<T>): Promise<T>;
  leave(): void;
}

/**
 * Lets a number of tasks run at once, first come first served, with the places split evenly between parties. Two
 * builds on two cores then keep one warm process each, where taking turns freely would start and warm up four.
 */
export class Turns {
  #size: number;
  #free: number;
  #waiting: Waiter[] = [];
  #parties = new Map<string, Party>();

  constructor(size: number) {
    this.#size = size;
    this.#free = size;
  }

  join(name: string): Seat {
    const party = entryOf(this.#parties, name, () => ({ members: 0, running: 0 }));
    party.members++;
    return {
      shared: (task) => this.#run(party, 1, task),
      alone: (task) => this.#run(party, this.#size, task),
      leave: () => {
        if (--party.members === 0) this.#parties.delete(name);
        this.#admit();
      },
    };
  }

  async #run<T>(party: Party, places: number, task: () => Promise<T>): Promise<T> {
    await new Promise<void>((start) => {
      this.#waiting.push({ party, places, start });
      this.#admit();
    });
    try {
      return await task();
    } finally {
      this.#free += places;
      party.running--;
      this.#admit();
    }
  }

  #admit(): void {
    const share = Math.ceil(this.#size / this.#parties.size);
    while (this.#free > 0) {
      const index = this.#waiting.findIndex(({ party, places }) => places > 1 || party.running < share);
      const next = this.#waiting[index];
      if (!next || next.places > this.#free) return;
      this.#waiting.splice(index, 1);
      this.#free -= next.places;
      next.party.running++;
      next.start();
    }
  }
}
