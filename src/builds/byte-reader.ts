/** Reads lines and counted runs of bytes from a stream, holding only what was asked for. */
export class ByteReader {
  readonly #chunks: AsyncIterator<Buffer>;
  #rest: Buffer = Buffer.alloc(0);

  constructor(stream: AsyncIterable<Buffer>) {
    this.#chunks = stream[Symbol.asyncIterator]();
  }

  async line(): Promise<string> {
    const parts: Buffer[] = [];
    while (!this.#rest.includes("\n")) parts.push(await this.#advance());
    parts.push(await this.take(this.#rest.indexOf("\n") + 1));
    return Buffer.concat(parts).toString().slice(0, -1);
  }

  async take(count: number): Promise<Buffer> {
    const parts: Buffer[] = [];
    let missing = count;
    while (this.#rest.length < missing) {
      missing -= this.#rest.length;
      parts.push(await this.#advance());
    }
    parts.push(this.#rest.subarray(0, missing));
    this.#rest = this.#rest.subarray(missing);
    return Buffer.concat(parts);
  }

  /** Moves on to the next chunk, and returns what was left of this one. */
  async #advance(): Promise<Buffer> {
    const passed = this.#rest;
    const { done, value } = await this.#chunks.next();
    if (done) throw new Error("the data ends early");
    this.#rest = value;
    return passed;
  }
}
