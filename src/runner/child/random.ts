import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { basename } from "node:path";
import { sha256 } from "../../core/model/hash.ts";
import { isMachinery, userStack } from "./callers.ts";
import { loadingFile } from "./loading.ts";

/** Looking at a stack takes microseconds. Past this many draws on a page, the rest are taken to be the page's. */
const mostInspectedDraws = 500;

interface Stream {
  state: number;
}

/** Two streams, so that one more draw for a pause does not change every id. */
const page = { numbers: { state: 0 }, bytes: { state: 0 }, draws: 0 };
let hasMachinery = false;
const byModule = new Map<string, Stream>();

/** Replaced once, before any import, so that a captured `Math.random` follows each new seed. */
export function pinRandom(): void {
  pin(Math, "random", () => {
    const stream = currentStream(page.numbers);
    return ((next(stream) >>> 5) * 2 ** 26 + (next(stream) >>> 6)) / 2 ** 53;
  });
  const { prototype: web } = crypto.webcrypto.constructor;
  for (const owner of [crypto, web]) pin(owner, "randomUUID", uuid);
  pin(web, "getRandomValues", ([view]) => filled(view));
  pin(crypto, "randomFillSync", (values) => values.length === 1 && filled(values[0]));
  pin(crypto, "randomBytes", (values) => values.length === 1 && filled(Buffer.alloc(values[0])));
  syncBuiltinESMExports();
}

/** `draw` may give false, for a call that it leaves to the real function. */
function pin(owner: object, name: string, draw: (values: [never]) => unknown): void {
  function apply(real: () => unknown, self: unknown, values: [never]): unknown {
    const stack = ++page.draws <= mostInspectedDraws || hasMachinery ? userStack(apply, 2) : [];
    const isOfMachinery = isMachinery(stack?.[0]?.getFileName() ?? "");
    hasMachinery ||= isOfMachinery;
    const drawn = stack !== undefined && !isOfMachinery && draw(values);
    return drawn === false ? Reflect.apply(real, self, values) : drawn;
  }
  Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), { apply }));
}

function filled<View extends ArrayBufferView>(view: View): View | false {
  if (!ArrayBuffer.isView(view)) return false;
  const [stream, bytes] = [currentStream(page.bytes), new Uint8Array(view.buffer, view.byteOffset, view.byteLength)];
  for (let index = 0; index < bytes.length; index++) bytes[index] = next(stream);
  return view;
}

function uuid(): string {
  const hex = (filled(Buffer.alloc(15)) as Buffer).toString("hex");
  return hex.replace(/(.{8})(.{4})(.{3})(.{3})/, "$1-$2-4$3-a$4-");
}

export function seedRandom(seed: number): void {
  page.numbers.state = seed;
  page.bytes.state = ~seed;
  page.draws = 0;
}

/** The modules are about to be loaded anew. */
export function forgetStreams(): void {
  byModule.clear();
}

/** What a module draws while it is imported must not depend on, or shift, the page that happened to need it first. */
function currentStream(ofPage: Stream): Stream {
  const file = loadingFile();
  if (!file) return ofPage;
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
