/** Names and indexes only. Such a path may hold what RFC 9535 wants in quotes, as `$.hydra:view` and `$.items.0` do. */
const plainPath = /^\$(\.[^.[\]*]+|\[\d+\])*$/;

export function isJsonPath(pattern: string): boolean {
  return pattern.startsWith("$");
}

/** A path as RFC 9535 spells it. */
export function standardPath(path: string): string {
  if (!plainPath.test(path)) return path;
  return path.replace(
    /\.([^.[]+)/g,
    (_, name) => `[${JSON.stringify(name)}${/^(0|[1-9]\d*)$/.test(name) ? `,${name}` : ""}]`,
  );
}
