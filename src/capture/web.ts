import { setMaxListeners } from "node:events";
import pLimit, { type LimitFunction } from "p-limit";
import type { Browser, Page } from "playwright-core";
import type { Variables } from "../core/model/environment.ts";
import type { Source } from "../core/model/source.ts";
import type { Instant } from "../core/model/time.ts";
import { launchChromium } from "./chromium.ts";
import type { HttpRequest } from "./http.ts";
import { Network, type NetworkOptions } from "./network.ts";
import { type LoadedPage, type Walk, type WalkEnd, walkPages } from "./paging.ts";
import { Tab, type TabOptions } from "./tab.ts";
import { unwrap } from "./unwrap.ts";
import { type CaptureRun, type Recall, Visit } from "./visit.ts";

export interface WebOptions extends NetworkOptions {
  /** The run's one instant, for date placeholders. */
  at: Instant;
  variables: Variables;
}

export interface BrowseOptions extends TabOptions, Omit<Walk, "take"> {
  /** As in a walk, with the live page at hand. */
  take(loaded: LoadedPage, fault: string | null, page: Page): Promise<boolean>;
}

const mostTabs = 6;

/** The way to the sites for one run. Close it after. */
export class Web {
  readonly #options: WebOptions;
  readonly #run: CaptureRun;
  readonly #tabs = pLimit(mostTabs);
  readonly #tabOfHost = new Map<string, LimitFunction>();
  #browser?: Promise<Browser>;

  constructor(options: WebOptions) {
    // Every source waits on the signal at once, so it is one of our own, with no cap on its listeners.
    const signal = AbortSignal.any(options.signal ? [options.signal] : []);
    setMaxListeners(0, signal);
    this.#options = { ...options, signal };
    this.#run = { ...this.#options, network: new Network(this.#options), robots: new Map() };
  }

  /** Throws a UserError when the source reads a variable that is not set. It sends nothing yet. */
  visit(source: Source): Visit {
    return new Visit(this.#run, source);
  }

  /** Walks a source's pages as a capture does: in Chromium only if it has `render`. */
  walk(visit: Visit, walk: Walk, recall?: Recall): Promise<WalkEnd> {
    if (visit.source.render) return this.browse(visit, walk);
    const { encoding = null, unpack, maxBytes } = visit.source;
    const load = async (request: HttpRequest): Promise<LoadedPage> => {
      const page = { ...(await visit.fetch(request, recall)), encoding };
      return unpack ? unwrap(page, page.url.pathname, maxBytes) : page;
    };
    return walkPages(visit, { load }, walk);
  }

  /** Walks any source's pages in Chromium. A host holds one tab at a time, so that a slow one cannot take them all. */
  browse(visit: Visit, options: BrowseOptions): Promise<WalkEnd> {
    const { host } = visit.requestFor(1).url;
    const oneAtATime = this.#tabOfHost.get(host) ?? pLimit(1);
    this.#tabOfHost.set(host, oneAtATime);
    return oneAtATime(() => this.#tabs(() => this.#walkInTab(visit, options)));
  }

  async close(): Promise<void> {
    const browser = await this.#browser?.catch(() => undefined);
    await Promise.all([browser?.close(), this.#run.network.close()]);
  }

  async #walkInTab(visit: Visit, { take, deviceScaleFactor, ...usual }: BrowseOptions): Promise<WalkEnd> {
    const { environment, signal } = this.#options;
    signal?.throwIfAborted();
    this.#browser ??= launchChromium(environment);
    const tab = await Tab.open(await this.#browser, visit, { deviceScaleFactor });
    // A browser that has crashed has no tab left to close.
    const close = () => tab.close().catch(() => {});
    signal?.addEventListener("abort", close);
    try {
      return await walkPages(visit, tab, { ...usual, take: (loaded, fault) => take(loaded, fault, tab.page) });
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    } finally {
      signal?.removeEventListener("abort", close);
      await close();
    }
  }
}
