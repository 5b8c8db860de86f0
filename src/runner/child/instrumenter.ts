import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

interface Instrumenter {
  instrument(
    source: string,
    path: string,
    options: { sourceType?: "commonjs"; sourceMap: boolean; trackOptionalChainBranches: boolean },
  ): { code: string; coverageMap: string; sourceMap?: string };
}

let loaded: Instrumenter | undefined;

/** The native build where it is installed. The WebAssembly one runs anywhere, and takes a fifth of a second to load. */
export function instrumenter(): Instrumenter {
  try {
    loaded ??= require("@oxc-coverage-instrument/binding-linux-x64-gnu") as Instrumenter;
  } catch {
    loaded = require("@oxc-coverage-instrument/binding-wasm32-wasi-singlethreaded") as Instrumenter;
  }
  return loaded;
}
