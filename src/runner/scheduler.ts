import { entryOf } from "../core/model/collections.ts";

interface Waiter {
  group: TaskGroup;
  places: number;
  start: () => void;
}

interface TaskGroup {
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
/** With no more than this, a group first sees how long one takes. */
const fewTasks = 16;

/** One caller's way to take turns. A task may ask to run with no other beside it. */
export interface SchedulerClient {
  /** `size` is how many of the tasks that were announced this stands for. */
  shared<T>(task: () => Promise<T>, size?: number): Promise<T>;
  alone<T>(task: () => Promise<T>): Promise<T>;
  leave(): void;
}

/**
 * Lets a number of tasks run at once, first come first served, with the places split evenly between groups. Two
 * builds on two cores then keep one warm process each, where taking turns freely would start and warm up four.
 */
export class Scheduler {
  #size: number;
  #free: number;
  #waiting: Waiter[] = [];
  #groups = new Map<string, TaskGroup>();

  constructor(size: number) {
    this.#size = size;
    this.#free = size;
  }

  join(name: string, tasks: number, tasksToCome = 0): SchedulerClient {
    const fresh = { members: 0, running: 0, peak: 0, tasksLeft: 0, tasksToCome, tasksDone: 0, spentMs: 0 };
    const group = entryOf(this.#groups, name, () => fresh);
    group.members++;
    group.tasksLeft += tasks;
    group.tasksToCome = tasksToCome;
    return {
      shared: (task, size = 1) => this.#run(group, 1, task, size),
      alone: (task) => this.#run(group, this.#size, task, 0),
      leave: () => {
        if (--group.members === 0) this.#groups.delete(name);
        this.#admit();
      },
    };
  }

  async #run<T>(group: TaskGroup, places: number, task: () => Promise<T>, size: number): Promise<T> {
    await new Promise<void>((start) => {
      this.#waiting.push({ group, places, start });
      this.#admit();
    });
    const start = performance.now();
    try {
      return await task();
    } finally {
      group.spentMs += performance.now() - start;
      group.tasksDone += size;
      group.tasksLeft -= size;
      this.#free += places;
      group.running--;
      this.#admit();
    }
  }

  #admit(): void {
    const share = Math.ceil(this.#size / this.#groups.size);
    while (this.#free > 0) {
      const index = this.#waiting.findIndex(
        ({ group, places }) => places > 1 || (group.running < share && mayRunMore(group)),
      );
      const next = this.#waiting[index];
      if (!next || next.places > this.#free) return;
      this.#waiting.splice(index, 1);
      this.#free -= next.places;
      next.group.peak = Math.max(next.group.peak, ++next.group.running);
      next.start();
    }
  }
}

/** Near the end of its work, a group finishes sooner with the processes that it has than by waiting for a new one. */
function mayRunMore({ running, peak, tasksLeft, tasksToCome, tasksDone, spentMs }: TaskGroup): boolean {
  if (running < peak || running === 0) return true;
  if (tasksDone === 0) return tasksLeft + tasksToCome > fewTasks;
  return (tasksLeft + tasksToCome) * (spentMs / tasksDone) > startMs;
}
