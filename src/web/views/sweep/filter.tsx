import type { Group } from "../../../core/model/report.ts";
import { visible } from "../../../core/text/words.ts";
import { navigate, withQuery } from "../../router.ts";

const names = ["source", "field", "kind"] as const;

/** An empty value lets everything through. */
export type Filter = Record<(typeof names)[number], string>;

export function filterOf(query: URLSearchParams): Filter {
  return { source: query.get("source") ?? "", field: query.get("field") ?? "", kind: query.get("kind") ?? "" };
}

export function fits(group: Group, filter: Filter): boolean {
  return names.every((name) => filter[name] === "" || valuesOf(group)[name].includes(filter[name]));
}

function valuesOf({ sources, fields, kind }: Group): Record<keyof Filter, string[]> {
  return { source: sources.map(({ source }) => source), field: fields, kind: [kind] };
}

export function FilterBar({ groups, filter }: { groups: Group[]; filter: Filter }) {
  const set = (next: Partial<Filter>) => navigate(withQuery(location.pathname, next), { replace: true });
  const choices = (name: keyof Filter) =>
    [...new Set([filter[name], ...groups.flatMap((group) => valuesOf(group)[name])])].filter(Boolean).sort();
  return (
    <div class="filters">
      {names.map((name) => (
        <select
          key={name}
          aria-label={`Filter by ${name}`}
          class={filter[name] && "set"}
          value={filter[name]}
          onChange={({ currentTarget }) => set({ ...filter, [name]: currentTarget.value })}
        >
          <option value="">All {name}s</option>
          {choices(name).map((value) => (
            <option key={value} value={value}>
              {visible(value)}
            </option>
          ))}
        </select>
      ))}
      {names.some((name) => filter[name]) && (
        <button type="button" class="quiet" onClick={() => set({})}>
          Clear
        </button>
      )}
    </div>
  );
}
