import { createRequire } from "node:module";

type Zstd = typeof import("@bokuweb/zstd-wasm");

/** WebAssembly memory never shrinks, so larger pages are stored whole. */
export const largestDeltaBytes = 8 * 1024 * 1024;

let loading: Promise<{ zstd: Zstd; packer: number; unpacker: number }> | undefined;

function loaded() {
  loading ??= (async () => {
    const zstd: Zstd = createRequire(import.meta.url)("@bokuweb/zstd-wasm");
    await zstd.init();
    return { zstd, packer: zstd.createCCtx(), unpacker: zstd.createDCtx() };
  })();
  return loading;
}

/** A zstd frame with `base` as its dictionary. */
export async function deltaOf(bytes: Uint8Array, base: Uint8Array): Promise<Uint8Array> {
  const { zstd, packer } = await loaded();
  return zstd.compressUsingDict(packer, bytes, base, 9);
}

/** A wrong base gives wrong bytes and no error: check the result's hash. */
export async function applyDelta(delta: Uint8Array, base: Uint8Array): Promise<Buffer> {
  const { zstd, unpacker } = await loaded();
  const bytes = zstd.decompressUsingDict(unpacker, delta, base);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
