import { checkoutBuild } from "../../builds/prepare.ts";
import { codeChanges } from "../../code/changes.ts";
import { parseProgram } from "../../code/syntax.ts";
import { type Build, isScript } from "../../core/model/build.ts";
import { jsonIn } from "../../core/model/json.ts";
import { type ProbeSubject, pinBuild } from "../job/subject.ts";
import type { FaultSpec, Mutant } from "../rules/mutants.ts";
import { applyFault, InvalidFault, type PatchedFile } from "./faults.ts";
import { marksFor } from "./marks.ts";
import { switchFor, wired } from "./switches.ts";

/** A fault that the user wrote, ready to be copied into a build. */
export interface PlantedFault {
  mutant: Mutant;
  files: Record<string, string>;
  /** It changes only data, which has no line that could run. A check that then fails has read it. */
  isData: boolean;
  /** Why it cannot be planted. */
  invalid?: string;
}

/** The switch that tells whether a fault's code ran. */
export const faultSwitch = "fault";

export function plantFault(fault: FaultSpec, build: Build): PlantedFault {
  const mutant: Mutant = { id: fault.id, mutator: "Fault", file: "file" in fault ? fault.file : "", line: 0, diff: [] };
  try {
    const patched = applyFault(fault, build);
    const changes = patched.flatMap(({ changes }) => changes);
    Object.assign(mutant, {
      file: patched[0]?.file,
      line: changes[0]?.line,
      diff: changes.flatMap(({ diff }) => diff),
    });
    const files = Object.fromEntries(patched.map((each) => [each.file, runnable(each, build)]));
    return { mutant, files, isData: !patched.some(({ file }) => isScript(file)) };
  } catch (error) {
    if (!(error instanceof InvalidFault)) throw error;
    return { mutant, files: {}, isData: false, invalid: error.message };
  }
}

function runnable({ file, text, changes }: PatchedFile, build: Build): string {
  if (isScript(file)) {
    const program = parseProgram(file, text);
    if (!program) throw new InvalidFault(`with it, ${file} does not parse`);
    return wired(file, text, program, marksFor(program, text, changes, switchFor(faultSwitch)));
  }
  if (!build.data.includes(file))
    throw new InvalidFault(`${file} is neither JavaScript, TypeScript nor a parser's data`);
  if (file.endsWith(".json") && jsonIn(text) === undefined) throw new InvalidFault(`with it, ${file} does not parse`);
  return text;
}

/** The lines of a build whose code differs from `base`. A file whose lines cannot be compared counts whole. */
export async function changesSince(subject: ProbeSubject, base: string, build: Build) {
  const baseline = await checkoutBuild(await pinBuild(subject, base), subject.builds);
  const { lines, untraced } = await codeChanges(baseline, build);
  const changed = lines.filter(({ side }) => side === "candidate");
  const places = new Set(changed.map(({ file, line }) => `${file}:${line}`));
  return {
    files: new Set([...changed.map(({ file }) => file), ...untraced]),
    has: (file: string, line: number) => untraced.includes(file) || places.has(`${file}:${line}`),
    isEmpty: lines.length === 0 && !untraced.some((file) => build.code.includes(file)),
  };
}
