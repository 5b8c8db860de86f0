import type { Group } from "../model/report.ts";

export const filterNames = ["source", "field", "kind"] as const;

/** What a reviewer narrows a sweep to. An empty value lets everything through. */
export type Filter = Record<(typeof filterNames)[number], string>;

export function filterValues({ sources, fields, kind }: Group): Record<keyof Filter, string[]> {
  return { source: sources.map(({ source }) => source), field: fields, kind: [kind] };
}

export function fits(group: Group, filter: Filter): boolean {
  return filterNames.every((name) => filter[name] === "" || filterValues(group)[name].includes(filter[name]));
}

/** A field or a kind picks whole groups. A source also picks among a group's changes. */
export function changesIn(group: Group, { source }: Pick<Filter, "source">): number {
  return source ? (group.sources.find((each) => each.source === source)?.changes ?? 0) : group.changes;
}
