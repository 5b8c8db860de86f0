import { useEffect } from "preact/hooks";
import type { ChangeLine } from "../../../core/model/change.ts";
import type { Group } from "../../../core/model/report.ts";
import { changesIn } from "../../../core/review/filter.ts";
import type { ChangePage } from "../../../core/review/views.ts";
import { formatCount, plural } from "../../../core/text/words.ts";
import { refresh, useApi } from "../../api.ts";
import { Diff } from "../../parts/diff.tsx";
import { keyWords } from "../../parts/records.tsx";
import { Loaded } from "../../parts/states.tsx";
import { setQuery, withQuery } from "../../router.ts";
import { notify } from "../../writes.ts";
import type { Place } from "./filter.tsx";
import { MadeUpTag } from "./made-up.tsx";

const pageSize = 20;
const mostExamples = 3;

/** A few examples of a group, or one page of all its changes. */
export function Changes({ sweep, group, place }: { sweep: string; group: Group; place: Place }) {
  const { source } = place;
  const total = changesIn(group, place);
  const pages = Math.ceil(total / pageSize);
  // Page 0 is the examples.
  const page = place.open === group.id ? Math.max(1, Math.min(Number.parseInt(place.page, 10) || 1, pages)) : 0;
  const skip = Math.max(0, page - 1) * pageSize;
  const isInReport = page === 0 && total === group.changes && group.examples.length > 0;
  const query = { group: group.id, source, limit: page > 0 ? pageSize : mostExamples, skip };
  const loading = useApi<ChangePage>(isInReport ? null : withQuery(`/sweeps/${sweep}/changes`, query));

  // The report counts changes that the store no longer has under this group.
  const isGone = loading.data?.changes.length === 0;
  useEffect(() => {
    if (!isGone) return;
    const text = "Already decided: this sweep was judged again meanwhile. The page is now up to date.";
    refresh().then(() => notify({ tone: "warn", text }));
  }, [isGone]);

  function turnTo(next: number) {
    setQuery({ open: next > 0 ? group.id : null, page: next > 1 ? next : null });
    const card = document.getElementById(group.id);
    card?.focus({ preventScroll: true });
    // Another group's page may close above this one.
    requestAnimationFrame(() => card?.scrollIntoView());
  }
  if (isGone) return null;
  return (
    <Loaded<{ changes: ChangeLine[] }> from={isInReport ? { ...loading, data: { changes: group.examples } } : loading}>
      {({ changes }) => (
        <>
          <ul class="changes">
            {changes.map((change, at) => (
              <ChangeRow key={at} sweep={sweep} change={change} place={place} />
            ))}
          </ul>
          {page > 0 && (
            <footer>
              <span class="soft">
                {formatCount(skip + 1)} to {formatCount(skip + changes.length)} of {formatCount(total)}
              </span>
              <button type="button" class="small" onClick={() => turnTo(page - 1)}>
                {page > 1 ? "Previous" : "Only examples"}
              </button>
              {page < pages && (
                <button type="button" class="small" onClick={() => turnTo(page + 1)}>
                  Next
                </button>
              )}
            </footer>
          )}
          {page === 0 && total > changes.length && (
            <footer>
              <button type="button" class="quiet" onClick={() => turnTo(1)}>
                See all {plural(total, "change")}
              </button>
            </footer>
          )}
        </>
      )}
    </Loaded>
  );
}

export function recordName({ source, key }: ChangeLine): string {
  return [source, ...keyWords(key)].join(" · ");
}

function ChangeRow({ sweep, change, place }: { sweep: string; change: ChangeLine; place: Place }) {
  const { snapshot, group, now, baselineIndex: baseline, candidateIndex: candidate } = change;
  // At a made-up moment, the indexes are into outcomes that are not stored.
  const about = now === undefined ? { baseline, candidate } : { now };
  const evidence = withQuery(`/sweeps/${sweep}/snapshots/${snapshot}`, { ...about, group, ...place });
  return (
    <li>
      <p>
        <span class="soft">
          {recordName(change)} {now !== undefined && <MadeUpTag now={now} />}
        </span>
        {/* So that the browser's Back returns to this group. */}
        <a href={evidence} data-key="e" onClick={() => history.replaceState(null, "", `#${group}`)}>
          Evidence
        </a>
      </p>
      <Diff change={change} />
    </li>
  );
}
