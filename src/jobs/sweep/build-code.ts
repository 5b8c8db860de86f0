import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Build } from "../../core/model/build.ts";
import { isScript } from "../../core/model/build.ts";
import { entryOf } from "../../core/model/collections.ts";
import type { Describer } from "../../core/model/description.ts";
import type { Trace } from "../../core/model/trace.ts";
import type { BuildCode } from "../../core/proof/modules.ts";
import type { Outline } from "../../core/proof/outline.ts";
import { adapterFiles, settingsFor } from "../../runner/setup.ts";
import { pathFrom } from "../../system/paths.ts";
import type { Context } from "../context.ts";

export interface ReadableCode extends BuildCode {
  /** A command's outlines must be asked for. This gets those that `outlineOf` lacked, and says whether there were any. */
  fetchOutlines(): Promise<boolean>;
}

/** By a script's name and text. Two builds have most of theirs in common. */
export type Outlines = Map<string, Outline | undefined>;

/** A build's source files, each read and outlined only when the search for reach comes to it. */
export async function codeOfBuild(
  { config }: Context,
  build: Build,
  trace: Trace,
  known: Outlines,
  describer?: Describer,
): Promise<ReadableCode> {
  const isSource = (file: string) => describer?.handles(file) ?? isScript(file);
  const scripts = adapterFiles(settingsFor(build, config.parser));
  const adapter = pathFrom(build.root, scripts.find(isSource) ?? scripts[0] ?? "");
  const files = Object.keys(build.files);
  const contents = new Map<string, Buffer | undefined>();
  const read = (file: string) =>
    entryOf(contents, file, () => {
      const path = join(build.root, file);
      const isOurs = isSource(file) && (file === adapter || Object.hasOwn(build.files, file)) && existsSync(path);
      return isOurs ? readFileSync(path) : undefined;
    });
  const texts = new Map<string, string>();
  const textOf = (file: string) => entryOf(texts, file, () => read(file)?.toString() ?? "");
  const outlines = new Map<string, Outline | undefined>();

  if (describer) {
    const { outlinerFor } = await import("../../code/described.ts");
    const toOutline = outlinerFor(files);
    const lacking = new Map<string, Buffer>();
    const outlineOf = (file: string) => {
      const content = outlines.has(file) ? undefined : read(file);
      if (content) lacking.set(file, content);
      return outlines.get(file);
    };
    const fetchOutlines = async () => {
      const wanted = [...lacking];
      lacking.clear();
      for (const [file, content] of wanted) {
        const pieces = await describer.piecesOf(file, content, file === adapter);
        outlines.set(file, pieces && toOutline(pieces));
      }
      return wanted.length > 0;
    };
    return { trace, files, adapter, textOf, outlineOf, fetchOutlines };
  }

  const scriptOutline = (await import("../../code/outline.ts")).outlineOf;
  const { prepareToParse } = await import("../../code/syntax.ts");
  for (const file of Object.keys(trace.loaded)) await prepareToParse(file, textOf(file));
  const outline = (file: string) => entryOf(known, `${file}\n${textOf(file)}`, () => scriptOutline(file, textOf(file)));
  const outlineOf = (file: string) => entryOf(outlines, file, () => read(file) && outline(file));
  return { trace, files, adapter, textOf, outlineOf, fetchOutlines: async () => false };
}
