import { type CompareRules, fieldCovers } from "../model/change.ts";
import { isObject, type Json } from "../model/json.ts";
import { globMatches } from "../text/pattern.ts";

export function childField(parent: string, name: string): string {
  return parent === "" ? name : `${parent}.${name}`;
}

/** The value without what `ignore` and `ignoreParams` leave out. `field` is where it stands in its record. */
export function loosen(value: Json, rules: CompareRules, field = ""): Json {
  if (rules.ignore.length === 0 && Object.keys(rules.ignoreParams).length === 0) return value;
  if (typeof value === "string") return withoutParams(value, settingsFor(rules.ignoreParams, field).flat());
  if (Array.isArray(value)) return value.map((item) => loosen(item, rules, `${field}[]`));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name]) => !isIgnored(childField(field, name), rules))
      .map(([name, item]) => [name, loosen(item, rules, childField(field, name))]),
  );
}

export function isIgnored(field: string, rules: CompareRules): boolean {
  return rules.ignore.some((named) => fieldCovers(named, field));
}

export function toleranceFor(field: string, rules: CompareRules): number {
  return Math.max(0, ...settingsFor(rules.tolerance, field));
}

export function describeRules({ ignore, ignoreParams, tolerance, order }: CompareRules): string[] {
  return [
    ...ignore.map((field) => `${field} is ignored`),
    ...Object.entries(ignoreParams).map(([field, names]) => `${field} is compared without ${names.join(", ")}`),
    ...Object.entries(tolerance).map(([field, amount]) => `${field} may differ by ${amount}`),
    ...(order ? [] : ["the order of records is ignored"]),
  ];
}

function settingsFor<T>(settings: Record<string, T>, field: string): T[] {
  return Object.entries(settings).flatMap(([named, setting]) => (fieldCovers(named, field) ? [setting] : []));
}

/** Works on the text, so that relative URLs count too and nothing else in them is respelled. */
function withoutParams(url: string, globs: string[]): string {
  if (globs.length === 0) return url;
  return url.replace(/^([^?#]*)\?([^#]*)/, (_, path: string, query: string) => {
    const kept = query.split("&").filter((pair) => !globs.some((glob) => globMatches(glob, pair.split("=")[0] ?? "")));
    return kept.length > 0 ? `${path}?${kept.join("&")}` : path;
  });
}

/** The rules that both builds have. One that only the candidate has must not hide the change that it comes with. */
export function commonRules(baseline: CompareRules, candidate: CompareRules): CompareRules {
  const params = Object.entries(candidate.ignoreParams).map(([field, globs]) => {
    const known = settingsFor(baseline.ignoreParams, field).flat();
    return [field, globs.filter((glob) => known.includes(glob))] as const;
  });
  const tolerances = Object.entries(candidate.tolerance).map(
    ([field, amount]) => [field, Math.min(amount, toleranceFor(field, baseline))] as const,
  );
  return {
    ignore: candidate.ignore.filter((field) => isIgnored(field, baseline)),
    ignoreParams: Object.fromEntries(params.filter(([, globs]) => globs.length > 0)),
    tolerance: Object.fromEntries(
      tolerances.filter(([field, amount]) => amount > 0 || candidate.tolerance[field] === 0),
    ),
    order: candidate.order || baseline.order,
  };
}
