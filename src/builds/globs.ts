import picomatch from "picomatch";

/** Matches what any pattern names, or lies in a folder that it names, less what a `!pattern` names. */
export function globMatcher(patterns: string[]): (path: string) => boolean {
  const wanted = patterns.filter((pattern) => !pattern.startsWith("!"));
  const unwanted = patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1));
  const isWanted = wanted.length === 0 && unwanted.length > 0 ? () => true : anyOf(wanted);
  const isUnwanted = anyOf(unwanted);
  return (path) => isWanted(path) && !isUnwanted(path);
}

function anyOf(patterns: string[]): (path: string) => boolean {
  const clean = patterns.map((pattern) => pattern.replaceAll("\\", "/").replace(/^\.?\/+|\/+$/g, ""));
  const globs = clean.flatMap((pattern) => (/^\.?$/.test(pattern) ? ["**"] : [pattern, `${pattern}/**`]));
  return picomatch(globs, { dot: true });
}
