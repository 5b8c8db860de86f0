import type { ReadBlob } from "../../core/model/run.ts";

const mostHeldBytes = 40 * 1024 * 1024;

/** Two builds go through the same pages side by side, so the second to ask gets the bytes that the first had read. */
export class SharedReads {
  readonly #read: ReadBlob;
  /** The oldest first. */
  readonly #held = new Map<string, Uint8Array>();
  #heldBytes = 0;
  #users = 0;

  constructor(read: ReadBlob) {
    this.#read = read;
  }

  /** Nothing is held between pieces of work, so an old read never vouches for a blob that was damaged since. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    this.#users++;
    try {
      return await work();
    } finally {
      if (--this.#users === 0) this.#dropDownTo(0);
    }
  }

  async read(hash: string): Promise<Uint8Array> {
    const held = this.#take(hash);
    if (held) return held;
    const bytes = await this.#read(hash);
    // If the other build read it meanwhile, both have it and nobody will ask again.
    if (this.#users > 0 && !this.#take(hash)) {
      this.#held.set(hash, bytes);
      this.#heldBytes += bytes.buffer.byteLength;
      this.#dropDownTo(mostHeldBytes);
    }
    return bytes;
  }

  #take(hash: string): Uint8Array | undefined {
    const bytes = this.#held.get(hash);
    this.#held.delete(hash);
    this.#heldBytes -= bytes?.buffer.byteLength ?? 0;
    return bytes;
  }

  #dropDownTo(bytes: number): void {
    for (const oldest of this.#held.keys()) {
      if (this.#heldBytes <= bytes) return;
      this.#take(oldest);
    }
  }
}
