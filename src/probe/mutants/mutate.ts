import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Instrumenter } from "@stryker-mutator/instrumenter";
import { messageOf } from "../../core/model/errors.ts";
import { LineIndex } from "../../core/model/line-index.ts";
import type { Mutant } from "../rules/mutants.ts";
import { switchFor, wired } from "./switches.ts";

/** A mutant of Stryker's: the text between two offsets of its file, replaced. */
export interface Edit {
  start: number;
  end: number;
  replacement: string;
}

export interface Mutation {
  mutants: (Mutant & { edit: Edit })[];
  ignored: (Mutant & { why: string })[];
  /** Each file that has mutants, with all of them in it, each behind its switch. */
  switched: Record<string, string>;
  unreadable: { file: string; why: string }[];
}

type Logger = ConstructorParameters<typeof Instrumenter>[0];

const silent = new Proxy({}, { get: () => () => false }) as Logger;
const strykerHeader = /function stryNS_9fa48\(\)[\s\S]*?return isActive\(id\);\s*\}/;

/** The mutants of some scripts under `root`. `isWanted` picks among them by the line on which they start. */
export async function listMutants(
  root: string,
  files: readonly string[],
  isWanted: (file: string, line: number) => boolean = () => true,
): Promise<Mutation> {
  const mutation: Mutation = { mutants: [], ignored: [], switched: {}, unreadable: [] };
  let count = 0;
  // What a link leads to is mutated under its own name, or is no part of the build.
  for (const file of files.filter((each) => lstatSync(join(root, each), { throwIfNoEntry: false })?.isFile())) {
    const text = sourceText(root, file);
    const instrumented = await instrument(file, text).catch((error) => {
      const [firstLine = ""] = messageOf(error).split("\n");
      // Babel starts its message with the file's path.
      mutation.unreadable.push({ file, why: firstLine.replace(/^\S+: /, "") });
    });
    if (!instrumented) continue;

    const lines = new LineIndex(text);
    const offsetOf = ({ line, column }: { line: number; column: number }) => lines.offsetOf([line + 1, column]);
    const ids = new Map<string, string>();
    for (const { id, location, mutatorName: mutator, replacement, statusReason } of instrumented.mutants) {
      const line = location.start.line + 1;
      if (!isWanted(file, line)) continue;
      const written = { start: offsetOf(location.start), end: offsetOf(location.end), replacement };
      const edit = mutator === "LogicalOperator" ? bracketedInChain(written, text) : written;
      const mutant = { id: String(++count), mutator, file, line, diff: diffOf(text, edit) };
      if (statusReason) {
        mutation.ignored.push({ ...mutant, why: statusReason });
      } else {
        mutation.mutants.push({ ...mutant, edit });
        ids.set(id, mutant.id);
      }
    }
    if (ids.size > 0) mutation.switched[file] = withOurSwitches(file, instrumented.files[0]?.content ?? "", ids);
  }
  return mutation;
}

/** A file's text with one mutant in it and no switch: a build like any other. */
export function mutatedText(root: string, { file, edit }: Mutation["mutants"][number]): string {
  const text = sourceText(root, file);
  return text.slice(0, edit.start) + edit.replacement + text.slice(edit.end);
}

function sourceText(root: string, file: string): string {
  return readFileSync(join(root, file), "utf8").replace(/^\ufeff/, "");
}

function instrument(name: string, content: string) {
  const options = { plugins: null, excludedMutations: [], ignorers: [] };
  return new Instrumenter(silent).instrument([{ name, content, mutate: true }], options);
}

/** Stryker's own switches report to a global that only its own test runners read. Throws if it wrote one in another way. */
export function withOurSwitches(file: string, code: string, ids: Map<string, string>): string {
  const start = code.search(strykerHeader);
  if (start === -1) throw new Error(`Stryker's header was not found in the mutated ${file}.`);
  const body = code
    .replace(strykerHeader, "")
    .replace(/stryCov_9fa48\([^)]*\)/g, "void 0")
    .replace(/stryMutAct_9fa48\("(\d+)"\)/g, (_, id: string) => (ids.has(id) ? switchFor(`${ids.get(id)}`) : "false"));
  const hasAll = [...ids.values()].every((id) => body.includes(switchFor(id)));
  if (!hasAll || /stry(NS|Cov|MutAct)_9fa48\(/.test(body)) {
    throw new Error(`A switch of Stryker's was not recognised in the mutated ${file}.`);
  }
  return wired(file, body, start);
}

/** In `a && b && c`, the mutant `a || b` needs brackets. */
function bracketedInChain(edit: Edit, text: string): Edit {
  const before = text.slice(0, edit.start).trimEnd();
  const after = text.slice(edit.end).trimStart();
  const isInChain = ["&&", "||", "??"].some((operator) => before.endsWith(operator) || after.startsWith(operator));
  return isInChain ? { ...edit, replacement: `(${edit.replacement})` } : edit;
}

/** The whole lines that an edit touches, before and after it, less their indent. */
function diffOf(text: string, { start, end, replacement }: Edit): string[] {
  const head = text.slice(text.lastIndexOf("\n", start - 1) + 1, start);
  const [restOfLine = ""] = text.slice(end).split("\n", 1);
  const tail = restOfLine.trimEnd();
  const indent = /^\s*/.exec(head)?.[0] ?? "";
  const lines = (sign: string, middle: string) =>
    `${head}${middle}${tail}`
      .split(/\r?\n/)
      .map((line) => `${sign} ${line.startsWith(indent) ? line.slice(indent.length) : line}`);
  return [...lines("-", text.slice(start, end)), ...lines("+", replacement.replaceAll("\n", `\n${indent}`))];
}
