/** Lets a number of tasks run at once, first come first served. A task may ask to run with no other beside it. */
export class Turns {
  #size: number;
  #free: number;
  #waiting: { places: number; start: () => void }[] = [];

  constructor(size: number) {
    this.#size = size;
    this.#free = size;
  }

  shared<T>(task: () => Promise<T>): Promise<T> {
    return this.#run(1, task);
  }

  alone<T>(task: () => Promise<T>): Promise<T> {
    return this.#run(this.#size, task);
  }

  async #run<T>(places: number, task: () => Promise<T>): Promise<T> {
    await new Promise<void>((start) => {
      this.#waiting.push({ places, start });
      this.#admit();
    });
    try {
      return await task();
    } finally {
      this.#free += places;
      this.#admit();
    }
  }

  #admit(): void {
    for (let next = this.#waiting[0]; next && next.places <= this.#free; next = this.#waiting[0]) {
      this.#waiting.shift();
      this.#free -= next.places;
      next.start();
    }
  }
}
