import type { Report } from "../../../core/model/report.ts";
import { changesIn, type Filter, filterNames, filterValues, fits } from "../../../core/review/filter.ts";
import { plural, visible } from "../../../core/text/words.ts";
import { navigate, withQuery } from "../../router.ts";

/** Where a reviewer is in a sweep: the filter, the group that is paged through, and the page. It lives in the address. */
export type Place = Filter & { open: string; page: string };

export function placeOf(query: URLSearchParams): Place {
  const names = [...filterNames, "open", "page"];
  return Object.fromEntries(names.map((name) => [name, query.get(name) ?? ""])) as Place;
}

export function filterOf({ source, field, kind }: Place): Filter {
  return { source, field, kind };
}

export function isFiltered(filter: Filter): boolean {
  return filterNames.some((name) => filter[name] !== "");
}

export function FilterBar({ report: { groups, findings, newSources }, filter }: { report: Report; filter: Filter }) {
  const set = (next: Partial<Filter>) => navigate(withQuery(location.pathname, next), { replace: true });
  const otherSources = [...newSources, ...findings.flatMap(({ source }) => source ?? [])];
  const choices = (name: keyof Filter) => {
    const all = [
      filter[name],
      ...groups.flatMap((group) => filterValues(group)[name]),
      ...(name === "source" ? otherSources : []),
    ];
    return [...new Set(all)].filter(Boolean).sort();
  };
  const fitting = groups.filter((group) => fits(group, filter));
  const changes = fitting.reduce((sum, group) => sum + changesIn(group, filter), 0);
  return (
    <>
      <div class="filters">
        {filterNames.map((name) => (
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
      </div>
      {isFiltered(filter) && (
        <p class="soft">
          The filter leaves {plural(changes, "change")} in {plural(fitting.length, "group")}.{" "}
          <button type="button" class="quiet small" onClick={() => set({})}>
            Clear
          </button>
        </p>
      )}
    </>
  );
}
