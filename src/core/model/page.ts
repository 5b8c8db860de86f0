import type { Edit } from "./edit.ts";
import { type Environment, namesIn, type Variables } from "./environment.ts";
import { UserError } from "./errors.ts";
import { idOf } from "./hash.ts";
import type { JsonObject } from "./json.ts";
import type { RecordedResponse } from "./snapshot.ts";
import type { DeclaredResponse, Program } from "./source.ts";
import type { Instant } from "./time.ts";

/** Names all that a parser can learn about a page, so that equal keys give equal outcomes. */
export function pageKey(page: Page): string {
  return idOf(page);
}

/** Notes the config's variables that a page names, so that its key follows their values and yet holds none. */
export function withVariablesNoted(page: Page, variables: Variables): Page {
  const names = namesIn(JSON.stringify([page.params, page.declared])).filter((name) => name in variables);
  if (names.length === 0) return page;
  return { ...page, variables: Object.fromEntries(names.map((name) => [name, idOf(name, variables[name])])) };
}

/** The page as its parser gets it. A worker's environment must give the same values as the daemon's. */
export function withVariablesFilled(page: Page, environment: Environment): Page {
  if (!page.variables) return page;
  let text = JSON.stringify({ params: page.params, declared: page.declared });
  for (const [name, stamp] of Object.entries(page.variables)) {
    if (idOf(name, environment[name]) !== stamp) {
      throw new UserError(
        `\${${name}} has another value here than when the sweep was planned. Export that, or sweep again.`,
      );
    }
    text = text.replaceAll(`\${${name}}`, () => JSON.stringify(environment[name]).slice(1, -1));
  }
  return { ...page, ...JSON.parse(text) };
}

/** All that a parser can learn about a page. Plain JSON: bodies are named by hash. Its hash is the cache's page key. */
export interface Page {
  source: string;
  url: string;
  status: number;
  headers: Record<string, string>;
  blob: string;
  encoding: string | null;
  params: JsonObject;
  now: Instant;
  timezone: string;
  recorded: RecordedResponse[];
  /** Tried before `recorded`, in order. `blob` is null for one that refuses. */
  declared: (Omit<DeclaredResponse, "file" | "body" | "refuse"> & { blob: string | null })[];
  /** Set where the page is a recording of this program's run. Its own body is then the first answer. */
  program?: Program;
  /** The variables that `params` and `declared` name as `${NAME}`, each with a hash of its value. */
  variables?: Record<string, string>;
  /** Set on a page that what-if made from a real one, by giving it another `now` or these edits. */
  madeUp?: { edits: Edit[] };
}

/** What a process is started for. */
export type Stage = Pick<Page, "now" | "timezone">;
