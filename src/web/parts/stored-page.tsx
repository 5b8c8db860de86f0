import { useState } from "preact/hooks";
import { markId } from "../../core/review/inert-page.ts";
import type { PageView } from "../../core/review/views.ts";
import { withQuery } from "../router.ts";

interface Props {
  /** The API's path of the page, and what else its query needs. */
  path: string;
  query?: Record<string, string | number | null>;
  /** The words that find an item, which is then marked. */
  marks?: string[];
  screenshot?: string;
}

/** Someone else's page. The frame and the server's answer each forbid it everything. */
export function StoredPage({ path, query, marks, screenshot }: Props) {
  const [view, setView] = useState("Page");
  const views = ["Page", ...(screenshot ? ["Screenshot"] : []), "Markup"];
  const as = view === "Markup" ? "text" : undefined;
  const url = view === "Screenshot" ? screenshot : `${withQuery(path, { ...query, as, find: marks })}#${markId}`;
  return (
    <div class="card stored">
      <div class="toolbar">
        <div class="tabs">
          {views.map((name) => (
            <button key={name} type="button" aria-pressed={name === view} onClick={() => setView(name)}>
              {name}
            </button>
          ))}
        </div>
        <a href={url} target="_blank" rel="noreferrer">
          Open in a tab
        </a>
      </div>
      {view === "Screenshot" ? (
        <div class="picture">
          <img src={url} alt="The page as it looked when it was captured" />
        </div>
      ) : (
        <iframe key={url} title="The stored page" sandbox="" src={url} />
      )}
      <p class="soft">Scripts, links, images and outside styles are off.</p>
    </div>
  );
}

export function screenshotOf({ snapshot, hasScreenshot }: PageView): string | undefined {
  return hasScreenshot ? `/api/snapshots/${snapshot}/screenshot` : undefined;
}

/** The view of a snapshot, with an item marked on it. */
export function snapshotPath(source: string, snapshot: string, marks?: string[]): string {
  return withQuery(`/sources/${encodeURIComponent(source)}/snapshots/${snapshot}`, { mark: marks });
}
