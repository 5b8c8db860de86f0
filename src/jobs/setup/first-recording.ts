import { sourceOf } from "../../config/config.ts";
import { writeKey } from "../../config/edit.ts";
import { recordsOf } from "../../core/compare/compare.ts";
import type { Program } from "../../core/model/source.ts";
import type { Trial } from "../../core/model/trial.ts";
import { recordsByOutput } from "../../core/programs/outputs.ts";
import { hostsElsewhere } from "../../core/programs/recording.ts";
import { suggestKey } from "../../core/suggest/key.ts";
import type { Context } from "../context.ts";
import { resolveSpec } from "../parsing/builds.ts";
import { type CaptureResult, saveRecording } from "../snapshots/capture.ts";
import { type RecordOptions, recordProgram } from "../snapshots/record-program.ts";
import { tryPage } from "./try.ts";

export type Elsewhere = ReturnType<typeof hostsElsewhere>;

export interface FirstRecording {
  capture: CaptureResult;
  /** The hosts that it was kept from. */
  elsewhere: Elsewhere;
  /** What the recording gives when it is replayed. */
  replay?: Trial;
  /** The largest first. */
  outputs: { name: string; records: number }[];
  /** Set where it was added to the config. */
  key?: string[];
}

interface Options extends Pick<RecordOptions, "signal" | "onPrint"> {
  /** Says which of the hosts that the program tried it may reach after all. */
  allow(tried: Elsewhere): Promise<string[]>;
}

/** Records the working tree, and tries the recording. If more hosts are allowed on the way, it gives those, and stores nothing. */
export async function recordFirst(
  context: Context,
  id: string,
  options: Options,
): Promise<FirstRecording | { allowed: string[] }> {
  const { config } = context;
  const source = sourceOf(config, id);
  const program = source.program as Program;
  const at = Date.now();
  const recording = await recordProgram(context, source, { ...options, at, builds: [await resolveSpec(context)] });
  const elsewhere = hostsElsewhere(recording.outcome, program);
  const allowed = await options.allow(elsewhere);
  if (allowed.length > 0) return { allowed };

  const capture = saveRecording(
    context,
    source,
    at,
    recording.error === null ? recording : { ...recording, snapshot: undefined },
  );
  if (!capture.ok) return { capture, elsewhere, outputs: [] };
  const replay = await tryPage(context, { target: id, signal: options.signal });
  const byOutput = recordsByOutput(recordsOf(replay.outcome), program.records);
  const largestFirst = [...byOutput].sort(([, a], [, b]) => b.length - a.length);
  const keys = config.parser.key.length > 0 ? [] : largestFirst.map(([, records]) => suggestKey(records));
  const key = keys.find(Boolean);
  if (key) writeKey(config.file, key);
  return {
    capture,
    elsewhere,
    replay,
    key,
    outputs: largestFirst.map(([name, { length }]) => ({ name, records: length })),
  };
}
