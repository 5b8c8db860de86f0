import type { Variables } from "../core/environment.ts";
import type { Source } from "../core/source.ts";
import type { Instant } from "../core/time.ts";
import { Network, type NetworkOptions } from "./network.ts";
import { type Walk, walkPages } from "./paging.ts";
import { type Recall, type Run, Visit } from "./visit.ts";

export interface WebOptions extends NetworkOptions {
  /** The run's one instant, for date placeholders. */
  at: Instant;
  variables: Variables;
}

/** The way to the sites for one run. Close it after. */
export class Web {
  readonly #run: Run;

  constructor(options: WebOptions) {
    this.#run = { ...options, network: new Network(options), robots: new Map() };
  }

  /** Throws a UserError when the source reads a variable that is not set. It sends nothing yet. */
  visit(source: Source): Visit {
    return new Visit(this.#run, source);
  }

  walk(visit: Visit, walk: Walk, recall: Recall): Promise<{ reachedMaxPages: boolean }> {
    const encoding = visit.source.encoding ?? null;
    return walkPages(visit, { load: async (request) => ({ ...(await visit.fetch(request, recall)), encoding }) }, walk);
  }

  async close(): Promise<void> {
    await this.#run.network.close();
  }
}
