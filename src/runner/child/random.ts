import { basename } from "node:path";
import { sha256 } from "../../core/model/hash.ts";
import { userStack } from "./callers.ts";
import { loadingFile } from "./loading.ts";

/** Looking at a stack takes microseconds. Past this many draws on a page, the rest are taken to be the page's. */
const mostInspectedDraws = 500;

interface Stream {
  state: number;
}

const page = { state: 0, draws: 0 };
const byModule = new Map<string, Stream>();

/** Replaced once, before any import, so that a captured `Math.random` follows each new seed. */
export function pinRandom(): void {
  const realRandom = Math.random;
  Math.random = function random() {
    if (++page.draws <= mostInspectedDraws && !userStack(random, 2)) return realRandom();
    const stream = currentStream();
    return ((next(stream) >>> 5) * 2 ** 26 + (next(stream) >>> 6)) / 2 ** 53;
  };
}

export function seedRandom(seed: number): void {
  page.state = seed;
  page.draws = 0;
}

/** The modules are about to be loaded anew. */
export function forgetStreams(): void {
  byModule.clear();
}

/** What a module draws while it is imported must not depend on, or shift, the page that happened to need it first. */
function currentStream(): Stream {
  const file = loadingFile();
  if (!file) return page;
  const stream = byModule.get(file) ?? { state: Number.parseInt(sha256(basename(file)).slice(0, 8), 16) };
  byModule.set(file, stream);
  return stream;
}

/** A counter, scrambled by MurmurHash3's finalizer. */
function next(stream: Stream): number {
  stream.state = (stream.state + 0x9e3779b9) | 0;
  let bits = Math.imul(stream.state ^ (stream.state >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}
