import { ChromiumError } from "../../capture/chromium.ts";
import { FetchError } from "../../capture/http.ts";
import type { LoadedPage } from "../../capture/paging.ts";
import { Web } from "../../capture/web.ts";
import { conceal } from "../../core/model/environment.ts";
import { UserError } from "../../core/model/errors.ts";
import { sha256 } from "../../core/model/hash.ts";
import type { Source } from "../../core/model/source.ts";
import type { AnswerLive } from "../../runner/runner.ts";
import type { Context } from "../context.ts";
import { factsOfPage } from "../snapshots/listing-end.ts";
import type { TrialPage } from "./find-page.ts";

/** Fetches a source's first page as a capture would, and stores nothing. The parser's requests can follow in `work`. */
export async function withFetchedPage<T>(
  { config, environment }: Context,
  source: Source,
  signal: AbortSignal | undefined,
  work: (page: TrialPage) => Promise<T>,
): Promise<T> {
  const { variables } = config;
  const at = Date.now();
  const web = new Web({ at, variables, environment, signal });
  try {
    const visit = web.visit(source);
    const taken: [page: LoadedPage, fault: string | null][] = [];
    const take = async (page: LoadedPage, fault: string | null) => {
      taken.push([page, fault]);
      return false;
    };
    await web.walk(visit, { usualPages: 1, take });
    const [page, fault] = taken[0] as (typeof taken)[number];
    const answer: AnswerLive = async ({ method, url, headers, body }) => {
      const request = { method, url: new URL(url), headers, body: body ?? undefined, from: page.url };
      const { cookies, ...response } = await visit.sendWithCookies(request);
      return cookies.length > 0
        ? { ...response, headers: { ...response.headers, "set-cookie": cookies.join("\n") } }
        : response;
    };
    const { quarantined, ...facts } = factsOfPage(page, { source, at, fault }, variables);
    const parsable = { ...facts, blob: sha256(page.body) };
    return await work({ from: "fetch", quarantined, parsable, body: page.body, ...(source.record && { answer }) });
  } catch (error) {
    if (!(error instanceof FetchError || error instanceof ChromiumError)) throw error;
    const why = conceal(error.message, variables).replace(/\.$/, "");
    throw new UserError(`The page cannot be fetched: ${why}.\nCheck the URL, or save the page and try the file.`);
  } finally {
    await web.close();
  }
}
