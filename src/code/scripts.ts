import { posix } from "node:path";
import { structuredPatch } from "diff";
import { isScript } from "../core/model/build.ts";
import { groupBy } from "../core/model/collections.ts";
import type { Hunk } from "../core/model/coverage.ts";
import type { DescribedNode } from "../core/model/description.ts";
import type { ChangedFile } from "./changed-files.ts";
import { changedLines, type LineOfCode, Script } from "./lines.ts";
import { mostScriptBytes, parse, prepareToParse } from "./syntax.ts";
import type { Numbering } from "./tree.ts";

interface Versions {
  before?: Script;
  after?: Script;
}

/** The trees that a command gave for files in its own language, by their content. */
export type Trees = ReadonlyMap<Buffer, DescribedNode[]>;

/** The changed lines of source files, and the files in which they cannot be told. */
export function traceScripts(
  files: ChangedFile[],
  trees: Trees = new Map(),
): { lines: LineOfCode[]; untraced: string[] } {
  const traced: LineOfCode[][] = [];
  const untraced: string[] = [];
  function orUntraced(path: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      // A RangeError is code nested deeper than the stack.
      if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
      untraced.push(path);
    }
  }

  const oneSided: Versions[] = [];
  const sharedNumbering: Numbering = new Map();
  for (const { path, before, after } of files) {
    orUntraced(path, () => {
      const numbering = before && after ? new Map() : sharedNumbering;
      const versions = {
        before: before && readScript(path, before, numbering, trees),
        after: after && readScript(path, after, numbering, trees),
      };
      if (before && after) traced.push(changedLines(versions.before, versions.after));
      else oneSided.push(versions);
    });
  }
  for (const { before, after } of pairRenames(oneSided)) {
    orUntraced((after ?? before)?.file ?? "", () => traced.push(changedLines(before, after)));
  }
  return { lines: traced.flat(), untraced };
}

/** Does the part of `traceScripts` that would hold up a daemon. */
export async function prepareToTrace(files: Pick<ChangedFile, "path" | "before" | "after">[]): Promise<void> {
  for (const { path, before, after } of files) {
    for (const content of [before, after])
      if (content && content.length <= mostScriptBytes) await prepareToParse(path, String(content));
  }
}

export function readScript(path: string, content: Buffer, numbering: Numbering, trees: Trees): Script {
  const tree = trees.get(content);
  if (tree) return Script.described(path, content.toString(), tree, numbering);
  const script =
    isScript(path) && content.length <= mostScriptBytes ? Script.read(path, content.toString(), numbering) : undefined;
  if (!script) throw new SyntaxError(`${path} cannot be read as code`);
  return script;
}

/** A file that went and one that came are one file if their code is equal, or their name and much of their code. */
function pairRenames(files: Versions[]): Versions[] {
  const byCode = ({ code }: Script) => code.map(({ id }) => id).join();
  const byPath = ({ file }: Script) => file.replace(/\.\w+$/, "");
  const byName = ({ file }: Script) => posix.parse(file).name;
  let unpaired = files;
  const pairs: Versions[] = [];
  for (const keyOf of [byCode, byPath, byName]) {
    const gone = groupBy(
      unpaired.flatMap(({ before }) => before ?? []),
      keyOf,
    );
    const paired = new Set<Script | undefined>();
    for (const { after } of unpaired) {
      const before = after && gone.get(keyOf(after))?.pop();
      if (!before || (keyOf === byName && !sharesMuch(before, after))) continue;
      pairs.push({ before, after });
      paired.add(before).add(after);
    }
    unpaired = unpaired.filter(({ before, after }) => !paired.has(before ?? after));
  }
  return [...pairs, ...unpaired];
}

function sharesMuch(before: Script, after: Script): boolean {
  const old = new Set(before.code.map(({ id }) => id));
  return after.code.filter(({ id }) => old.has(id)).length * 2 >= after.code.length;
}

/** Whether a script's syntax is wrong. One that is only too large to read is not. */
export function isUnparsable(path: string, content: Buffer): boolean {
  return content.length <= mostScriptBytes && !parse(path, content.toString().replace(/^\ufeff/, ""));
}

/** The stretches of lines that were replaced. Past a bound on the work, the whole file is one. */
export function hunksOf(before: Buffer, after: Buffer): Hunk[] {
  const options = { context: 0, ignoreWhitespace: true, maxEditLength: 2000 };
  const patch = structuredPatch("", "", before.toString(), after.toString(), "", "", options);
  const whole = { oldStart: 1, oldLines: before.length, newStart: 1, newLines: after.length };
  return (patch?.hunks ?? [whole]).map(({ oldStart, oldLines, newStart, newLines }) => ({
    oldStart,
    oldLines,
    newStart,
    newLines,
  }));
}
