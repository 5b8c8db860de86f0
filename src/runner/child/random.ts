import { basename } from "node:path";
import { sha256 } from "../../core/model/hash.ts";
import { userStack } from "./callers.ts";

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
    const stack = ++page.draws > mostInspectedDraws ? [] : userStack(random, 12);
    if (!stack) return realRandom();
    const stream = streamOf(stack);
    return ((next(stream) >>> 5) * 2 ** 26 + (next(stream) >>> 6)) / 2 ** 53;
  };
}

export function seedRandom(seed: number): void {
  page.state = seed;
  page.draws = 0;
}

/** What a module draws while it is imported must not depend on, or shift, the page that happened to need it first. */
function streamOf(stack: NodeJS.CallSite[]): Stream {
  const file = stack.find(isTopLevel)?.getFileName();
  if (!file) return page;
  const stream = byModule.get(file) ?? { state: Number.parseInt(sha256(basename(file)).slice(0, 8), 16) };
  byModule.set(file, stream);
  return stream;
}

function isTopLevel(frame: NodeJS.CallSite): boolean {
  return !frame.getFunctionName() && frame.getEnclosingLineNumber() === 1 && frame.getEnclosingColumnNumber() === 1;
}

/** A counter, scrambled by MurmurHash3's finalizer. */
function next(stream: Stream): number {
  stream.state = (stream.state + 0x9e3779b9) | 0;
  let bits = Math.imul(stream.state ^ (stream.state >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}
