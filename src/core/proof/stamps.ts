import type { ChangedLine, CodeChanges } from "../model/coverage.ts";
import { idOf } from "../model/hash.ts";

/**
 * Short hashes that are equal while a change is, but for comments and log lines. They do not follow lines that only
 * move. `isWanted` picks some of its lines, and then only the files among `files` count.
 */
export function stampsOf(
  code: CodeChanges,
  isWanted: (line: ChangedLine) => boolean = () => true,
  files: readonly string[] = [...code.untraced, ...(code.dependenciesChanged ? [allPackages] : [])],
): string[] {
  const lists = Object.entries(code.stamps).filter(([file]) => !code.untraced.includes(file));
  const lines = code.lines.filter((line) => isWanted(line) && line.columns.length > (line.logs?.length ?? 0));
  const facts = [
    ...lines.map(({ side, file, stamp }) => `${side} ${file} ${stamp}`),
    ...files.map((file) => (file === allPackages ? `packages ${lists}` : `${file} ${code.stamps[file]}`)),
  ];
  return [...new Set(facts)].map((fact) => idOf(fact).slice(0, 10));
}

const allPackages = "node_modules/";
