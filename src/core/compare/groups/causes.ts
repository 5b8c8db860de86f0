import { groupBy } from "../../model/collections.ts";
import type { SweptPage } from "../../model/planned-page.ts";
import type { Group } from "../../model/report.ts";
import { type TracedLine, touches } from "../../proof/changed-code.ts";

const mostCauses = 5;

interface Suspect {
  file: string;
  function: string;
  lines: TracedLine[];
  pages: Set<number>;
}

/** Remembers on which pages each changed function's changed code ran, to name the likely cause of a group. */
export class Causes {
  readonly #suspects: Suspect[] = [];

  constructor(lines: readonly TracedLine[]) {
    const inFunctions = lines.filter((line) => line.function && line.loaded);
    for (const own of groupBy(inFunctions, (line) => `${line.file}\n${line.function?.name}`).values()) {
      const [{ file, function: around }] = own as [TracedLine];
      this.#suspects.push({ file, function: around?.name ?? "", lines: own, pages: new Set() });
    }
  }

  add({ position, baseline, candidate }: SweptPage): void {
    const hits = { baseline: baseline.hits ?? {}, candidate: candidate.hits ?? {} };
    for (const { lines, pages } of this.#suspects) if (lines.some((line) => touches(line, hits))) pages.add(position);
  }

  /** Likeliest is the function that ran on most of these pages, and on fewest others. */
  of(positions: readonly number[]): Group["causes"] {
    return this.#suspects
      .map((suspect) => ({ suspect, here: positions.filter((position) => suspect.pages.has(position)).length }))
      .filter(({ here }) => here > 0)
      .sort((a, b) => b.here - a.here || a.suspect.pages.size - b.suspect.pages.size)
      .slice(0, mostCauses)
      .map(({ suspect: { file, function: name, lines } }) => ({
        file,
        function: name,
        line: lines.find(({ side }) => side === "candidate")?.line,
      }));
  }
}
