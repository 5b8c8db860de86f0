import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Build, isScript } from "../core/model/build.ts";
import { entryOf, groupBy } from "../core/model/collections.ts";
import type { Describer } from "../core/model/description.ts";
import type { Pair } from "../core/model/side.ts";
import type { Trace } from "../core/model/trace.ts";
import { isMeasured } from "../core/proof/evidence.ts";
import type { NotSwept } from "../core/proof/not-swept.ts";
import type { LineOfCode, Script } from "./lines.ts";
import { prepareToTrace, readScript } from "./scripts.ts";
import { isListed, listedName, ValueUses } from "./value-uses.ts";

/** What is known of the builds once their pages have run. */
export interface RunFacts {
  traces: Pair<Trace>;
  describer?: Describer;
  notSwept: readonly NotSwept[];
  adapterText: string;
  /** The files that the candidate loaded, for each of its runs. */
  loadedTogether: string[][];
}

/** Notes on each new line whether `parser.notSwept` lists it, and where the values on it are used. */
export async function noteUses(lines: LineOfCode[], build: Build, facts: RunFacts): Promise<void> {
  const { notSwept, traces, adapterText } = facts;
  const fresh = lines.filter(({ line }) => line.side === "candidate");
  const scriptsWith = scriptFinder(new Map(fresh.map(({ script }) => [script.file, script])), build, facts);
  const uses = new ValueUses({ trace: traces.candidate, adapterText, scriptsWith });
  for (const { line, script, nodes } of fresh) {
    if (notSwept.length > 0 && nodes.every((node) => isListed(notSwept, script, node))) line.isNotSwept = true;
    line.listedAs = nodes[0] && listedName(script, nodes[0]);
    if (!isMeasured(facts) || !Object.hasOwn(traces.candidate.loaded, line.file)) continue;
    for (const [ways, own] of groupBy(nodes, (node) => uses.waysOf(script, node))) {
      const columns = own.map((node) => script.positionOf(node)[1]);
      if (ways) line.values = [...(line.values ?? []), { columns, usedWhere: await ways }];
    }
  }
}

/** Reads a file as code only when it holds a word that is sought. */
function scriptFinder(changed: Map<string, Script>, { root, files }: Build, { loadedTogether, describer }: RunFacts) {
  const contents = new Map<string, Buffer>();
  const scripts = new Map<string, Promise<Script | undefined>>();
  async function read(path: string, content: Buffer): Promise<Script | undefined> {
    const tree = describer?.handles(path) ? await describer.treeOf(path, content) : undefined;
    if (!tree && isScript(path)) await prepareToTrace([{ path, after: content }]);
    try {
      return readScript(path, content, new Map(), new Map(Array.isArray(tree) ? [[content, tree]] : []));
    } catch (error) {
      if (error instanceof SyntaxError || error instanceof RangeError) return undefined;
      throw error;
    }
  }
  return async (word: string, file: string): Promise<Script[]> => {
    const found: Script[] = [];
    for (const path of new Set(loadedTogether.filter((loaded) => loaded.includes(file)).flat())) {
      if (path === file || !Object.hasOwn(files, path)) continue;
      const content = entryOf(contents, path, () => readFileSync(join(root, path)));
      const script =
        content.includes(word) && (changed.get(path) ?? (await entryOf(scripts, path, () => read(path, content))));
      if (script) found.push(script);
    }
    return found;
  };
}
