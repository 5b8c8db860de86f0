import { useState } from "preact/hooks";
import { isObject, type Json } from "../../core/model/json.ts";
import { markId } from "../../core/review/inert-page.ts";
import { withQuery } from "../router.ts";

interface Props {
  /** The API's path of the page, and what else its query needs. */
  path: string;
  query?: Record<string, string>;
  /** The record to mark on the page. */
  record?: Json;
  screenshot?: string;
}

/** Someone else's page. The frame and the server's answer each forbid it everything. */
export function StoredPage({ path, query, record, screenshot }: Props) {
  const [view, setView] = useState("Page");
  const views = ["Page", ...(screenshot ? ["Screenshot"] : []), "Markup"];
  const as = view === "Markup" ? "text" : undefined;
  const url =
    view === "Screenshot" ? screenshot : `${withQuery(path, { ...query, as, find: telltales(record) })}#${markId}`;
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
      <p class="soft">
        Scripts, links, images and outside styles are off.
        {!screenshot && " A source with render: true also has screenshots."}
      </p>
    </div>
  );
}

/** The values by which a record is likeliest to be found on its page: the longest, but for links. */
function telltales(record: Json | undefined): string[] {
  const values = isObject(record) ? Object.values(record) : [record];
  return values
    .filter((value) => typeof value === "string" || typeof value === "number")
    .map(String)
    .filter((text) => text.length > 1 && text.length <= 200 && !/^https?:/.test(text))
    .sort((a, b) => b.length - a.length)
    .slice(0, 4);
}
