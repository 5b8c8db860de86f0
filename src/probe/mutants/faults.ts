import { lstatSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { applyPatch, diffLines, parsePatch, type StructuredPatch } from "diff";
import type { Build } from "../../core/model/build.ts";
import { messageOf } from "../../core/model/errors.ts";
import type { FaultSpec } from "../rules/mutants.ts";

/** Says why a fault cannot be planted. */
export class InvalidFault extends Error {}

export interface PatchedFile {
  file: string;
  text: string;
  changes: TextChange[];
}

export interface TextChange {
  /** In the file as it was. */
  line: number;
  /** The new text's offsets. They are equal where text was only taken out. */
  start: number;
  end: number;
  diff: string[];
}

/** The files that a fault changes, as it leaves them. */
export function applyFault(fault: FaultSpec, build: Build): PatchedFile[] {
  const patched =
    "patch" in fault ? patchesIn(fault.patch).map((patch) => withPatch(patch, build)) : [withReplacement(fault, build)];
  const changed = patched.filter(({ changes }) => changes.length > 0);
  if (changed.length === 0) throw new InvalidFault("it changes nothing");
  return changed;
}

function withReplacement(
  { file: name, find, replace }: Extract<FaultSpec, { find: string }>,
  build: Build,
): PatchedFile {
  const { file, text } = read([name], build);
  const parts = text.split(withLf(find));
  if (parts.length === 1) throw new InvalidFault(`${file} does not hold the text to find`);
  if (parts.length > 2)
    throw new InvalidFault(`${file} holds the text to find ${parts.length - 1} times. Quote more of it`);
  return compared(file, text, parts.join(withLf(replace)));
}

function patchesIn(text: string): StructuredPatch[] {
  try {
    return parsePatch(withLf(text)).filter(({ hunks }) => hunks.length > 0);
  } catch (error) {
    throw new InvalidFault(`it is no unified diff: ${messageOf(error)}`);
  }
}

function withPatch(patch: StructuredPatch, build: Build): PatchedFile {
  const named = patch.oldFileName ?? "";
  const bare = named.replace(/^[ab]\//, "");
  // git writes paths from the top of the repository, which may lie above the parser's folder.
  const { file, text } = read([bare, named, posix.relative(build.root, join(build.top, bare))], build);
  const patched = applyPatch(text, patch);
  if (patched === false) throw new InvalidFault(`its patch does not apply to ${file}`);
  return compared(file, text, patched);
}

function read(names: string[], { root, files }: Build): { file: string; text: string } {
  const file = names
    .map((name) => posix.normalize(name.replaceAll("\\", "/")))
    .find((name) => Object.hasOwn(files, name));
  if (file === undefined || !lstatSync(join(root, file)).isFile())
    throw new InvalidFault(`the build has no file ${names[0]}`);
  return { file, text: withLf(readFileSync(join(root, file), "utf8").replace(/^\ufeff/, "")) };
}

function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

function compared(file: string, before: string, text: string): PatchedFile {
  const changes: TextChange[] = [];
  const parts = diffLines(before, text);
  let [line, offset] = [1, 0];
  for (const [index, { added, removed, value, count }] of parts.entries()) {
    const next = parts[index + 1];
    if (removed) changes.push(changeOf(line, offset, value, next?.added ? next.value : ""));
    else if (added && !parts[index - 1]?.removed) changes.push(changeOf(line, offset, "", value));
    if (!added) line += count;
    if (!removed) offset += value.length;
  }
  return { file, text, changes };
}

/** Narrows whole lines down to the characters that differ. */
function changeOf(line: number, offset: number, was: string, is: string): TextChange {
  const most = Math.min(was.length, is.length);
  let [head, tail] = [0, 0];
  while (head < most && was[head] === is[head]) head++;
  while (tail < most - head && was.at(-1 - tail) === is.at(-1 - tail)) tail++;
  const diff = [...signed("-", was), ...signed("+", is)];
  return { line, start: offset + head, end: offset + is.length - tail, diff };
}

function signed(sign: string, text: string): string[] {
  const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  return lines.map((line) => `${sign} ${line}`);
}
