import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { globMatcher } from "../../builds/globs.ts";
import { checkoutBuild } from "../../builds/prepare.ts";
import { child, type Syntax } from "../../code/syntax.ts";
import { type BuildRef, isScript } from "../../core/model/build.ts";
import { entryOf } from "../../core/model/collections.ts";
import { LineIndex } from "../../core/model/line-index.ts";
import { clip } from "../../core/text/words.ts";
import { reported } from "../../core/verdict/report-of.ts";
import type { ProbeSubject } from "../job/subject.ts";
import {
  type Guard,
  type GuardFinding,
  type GuardMatch,
  type GuardsReport,
  guardsReport,
  type Inspection,
  topLevel,
} from "../rules/guards.ts";
import { forbiddenName } from "./forbidden.ts";
import { endsIn, Module, type ModuleResolver } from "./module.ts";
import { callsNotPreceded } from "./order.ts";
import { type Owner, type Use, usesIn } from "./uses.ts";

export async function probeGuards(
  subject: ProbeSubject,
  ref: BuildRef,
  guards: readonly Guard[],
): Promise<GuardsReport> {
  const { root, files } = await checkoutBuild(ref, subject.builds);
  const scripts = Object.keys(files).filter(isScript).sort();
  const inspector = new Inspector((file) => {
    const exists = Object.hasOwn(files, file) && statSync(join(root, file), { throwIfNoEntry: false })?.isFile();
    return exists ? readFileSync(join(root, file), "utf8") : undefined;
  });

  const inspect = (guard: Guard): Inspection => {
    const chosen = scripts.filter(globMatcher(guard.files));
    const wanted = guard.files.filter((glob) => !glob.startsWith("!"));
    const sightings = chosen.map((file) => inspector.inspect(guard, file));
    return {
      guard,
      sightings: sightings.filter((sighting) => sighting !== undefined),
      unmatched:
        chosen.length > 0 ? wanted.filter((glob) => !chosen.some(globMatcher([glob]))) : [guard.files.join(", ")],
      unparsed: chosen.filter((_, index) => sightings[index] === undefined),
    };
  };
  return guardsReport(reported(ref), guards.map(inspect));
}

type Found = ReturnType<typeof usesIn>;
type Breach = { node: Syntax; owners: Owner[]; message: string };

/** Holds guards against the syntax trees of a project's files, each of which it parses once. */
export class Inspector implements ModuleResolver {
  readonly #read: (file: string) => string | undefined;
  readonly #modules = new Map<string, Module | undefined>();
  readonly #found = new Map<Module, Found>();

  constructor(read: (file: string) => string | undefined) {
    this.#read = read;
  }

  module(file: string): Module | undefined {
    return entryOf(this.#modules, file, () => {
      const text = this.#read(file)?.replace(/^\ufeff/, "");
      return text === undefined ? undefined : Module.read(file, text, this);
    });
  }

  /** Undefined for a file that does not parse. */
  inspect(guard: Guard, file: string): GuardMatch | undefined {
    try {
      const module = this.module(file);
      if (!module) return undefined;
      const found = entryOf(this.#found, module, () => usesIn(module));
      const { uses, breaches } = guard.call ? checkCalls(guard, guard.call, module, found) : checkUses(guard, found);
      const functions = guard.in?.filter((name) => found.functions.some(({ names }) => names.includes(name))) ?? [];
      return { uses, functions, findings: findingsOf(breaches, module) };
    } catch (error) {
      // Code that is nested deeper than the stack.
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  }
}

function checkUses({ symbol = "", forbid, onlyIn = [] }: Guard, found: Found): { uses: number; breaches: Breach[] } {
  const nameOf = (use: Use) => {
    if (forbid) return forbiddenName(use, forbid);
    return endsIn(use.paths, symbol) && (!use.isEcho || use.node.name === symbol) ? symbol : undefined;
  };
  const isAllowed = ({ owners }: Use) =>
    (owners.length > 0 ? owners.flatMap(({ names }) => names) : [topLevel]).some((name) => onlyIn.includes(name));
  const uses = found.uses.filter((use) => nameOf(use) !== undefined);
  const breaches = uses.filter((use) => !isAllowed(use)).map((use) => ({ ...use, message: `uses ${nameOf(use)}` }));
  return { uses: uses.length, breaches };
}

function checkCalls(guard: Guard, name: string, module: Module, found: Found): { uses: number; breaches: Breach[] } {
  const watched = found.functions.filter(({ names }) => names.some((each) => guard.in?.includes(each)));
  const isWatched = ({ owners }: Use) => !guard.in || owners.some((owner) => watched.includes(owner));
  const calls = found.uses.filter((use) => isWatched(use) && isCallOf(use, name));
  const { before } = guard;
  if (before === undefined) {
    const idle = watched.filter((owner) => !calls.some(({ owners }) => owners.includes(owner)));
    const breaches = idle.map((owner) => ({ node: owner.node, owners: [owner], message: `never calls ${name}` }));
    return { uses: calls.length, breaches };
  }

  // `orders.forEach(send)` hands the function over, which is as good as calling it.
  const handedOver = new Set(found.uses.flatMap(({ call }) => (call?.arguments as Syntax[] | undefined) ?? []));
  const isLater = (use: Use) => isCallOf(use, before) || (handedOver.has(use.node) && endsIn(use.paths, before));
  const later = new Map(
    found.uses.filter((use) => isWatched(use) && isLater(use)).map((use) => [use.call ?? use.node, use]),
  );
  const first = new Set(calls.map(({ call }) => call as Syntax));
  const roots = guard.in ? watched.map(({ node }) => node) : [module.program];
  const early = roots.flatMap((root) => callsNotPreceded(root, first, new Set(later.keys())));
  const message = `can reach ${before} without calling ${name} first`;
  return { uses: later.size, breaches: early.map((node) => ({ ...(later.get(node) as Use), message })) };
}

function isCallOf({ call, paths }: Use, name: string): boolean {
  return call !== undefined && [name, `${name}.call`, `${name}.apply`].some((each) => endsIn(paths, each));
}

/** One for each line and function, in the file's order. */
function findingsOf(breaches: Breach[], { file, text }: Module): GuardFinding[] {
  const lines = new LineIndex(text);
  const findings = new Map<string, GuardFinding>();
  for (const { node, owners, message } of breaches.toSorted((a, b) => a.node.start - b.node.start)) {
    const [line] = lines.positionOf((child(node, "property") ?? node).start);
    const name = owners.at(-1)?.names[0] ?? topLevel;
    const shown = clip(lines.textOf(line).trim(), 160);
    findings.set(`${line} ${name} ${message}`, { file, line, function: name, message, text: shown });
  }
  return [...findings.values()];
}
