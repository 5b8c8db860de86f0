import { readFileSync, writeFileSync } from "node:fs";

/** A file to which probed processes append what they see. */
export class Log {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
    writeFileSync(path, "");
  }

  /** The lines since the last call. Nothing may be writing meanwhile. */
  take(): string[] {
    const lines = readFileSync(this.path, "utf8").split("\n").filter(Boolean);
    writeFileSync(this.path, "");
    return lines;
  }
}
