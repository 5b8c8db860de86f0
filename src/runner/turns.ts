import { entryOf } from "../core/collections.ts";

interface Waiter {
  party: Party;
  places: number;
  start: () => void;
}

interface Party {
  members: number;
  running: number;
  /** The most that ever ran at once, which is how many warm processes it has. */
  peak: number;
  tasksLeft: number;
  /** Those that no member has brought yet. */
  tasksToCome: number;
  tasksDone: number;
  spentMs: number;
}

/** About what it costs to start a process and warm it up. */
const startMs = 2500;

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

  join(name: string, tasks: number, tasksToCome = 0): Seat {
    const fresh = { members: 0, running: 0, peak: 0, tasksLeft: 0, tasksToCome, tasksDone: 0, spentMs: 0 };
    const party = entryOf(this.#parties, name, () => fresh);
    party.members++;
    party.tasksLeft += tasks;
    party.tasksToCome = tasksToCome;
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
    const start = performance.now();
    try {
      return await task();
    } finally {
      party.spentMs += performance.now() - start;
      party.tasksDone++;
      party.tasksLeft--;
      this.#free += places;
      party.running--;
      this.#admit();
    }
  }

  #admit(): void {
    const share = Math.ceil(this.#size / this.#parties.size);
    while (this.#free > 0) {
      const index = this.#waiting.findIndex(
        ({ party, places }) => places > 1 || (party.running < share && mayRunMore(party)),
      );
      const next = this.#waiting[index];
      if (!next || next.places > this.#free) return;
      this.#waiting.splice(index, 1);
      this.#free -= next.places;
      next.party.peak = Math.max(next.party.peak, ++next.party.running);
      next.start();
    }
  }
}

/** Near the end of its work, a party finishes sooner with the processes that it has than by waiting for a new one. */
function mayRunMore({ running, peak, tasksLeft, tasksToCome, tasksDone, spentMs }: Party): boolean {
  if (running < peak || tasksDone === 0) return true;
  return (tasksLeft + tasksToCome) * (spentMs / tasksDone) > startMs;
}
