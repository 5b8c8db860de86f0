import type { Build } from "../../core/model/build.ts";
import type { Page } from "../../core/model/page.ts";
import type { PageResult } from "../../core/model/run.ts";
import type { ProcessOptions } from "../../runner/parser-process.ts";
import { Runner, type RunnerOptions } from "../../runner/runner.ts";
import type { Context } from "../context.ts";
import { processOptions } from "./builds.ts";

export interface OnePageOptions extends Pick<RunnerOptions, "signal" | "answer">, Pick<ProcessOptions, "onPrint"> {
  /** The bytes of a page that is not stored. */
  body?: Uint8Array;
}

/** Past the cache, in a process of its own. Unlike an executor, it can hear the console and answer requests live. */
export async function runOnePage(context: Context, build: Build, page: Page, options: OnePageOptions) {
  const { store, config } = context;
  const { body, onPrint, signal, answer } = options;
  const readBlob = async (hash: string) => (body && hash === page.blob ? body : store.blobs.get(hash));
  const runner = new Runner({ ...processOptions(context), readBlob, onPrint });
  const { results, runs } = await runner
    .run({ build, parser: config.parser, instrument: false }, [page], { signal, answer })
    .finally(() => runner.close());
  return { ...(results[0] as PageResult), runs };
}
