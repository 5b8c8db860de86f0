import { conceal, type Variables } from "./environment.ts";
import type { Json } from "./json.ts";
import { fieldOf, mapText } from "./json.ts";

/** What one build did on one snapshot. Our own faults are exceptions, never outcomes. */
export type Outcome = (Parsed | Failure | Unsupported) & {
  /** Requests with no recorded or declared response, whether or not the parser hid the error. */
  unanswered?: ParserRequest[];
  /** Every request that the parser made, answered or not, each once and in a fixed order. */
  sent?: SentRequest[];
  /** How the build would ask for this page, if the adapter said so with `page.noteRequest`. */
  request?: Json;
  /** The end of a program's console, where it failed or gave nothing. It is shown, never compared. */
  prints?: string;
};

export interface Parsed {
  kind: "records";
  records: Json[];
  /** The parser returned one object, not a list. */
  lone?: true;
  /** The class of a value in the records that shows nothing of what it holds. */
  unreadable?: string;
  /** For each record, the types that JSON does not show, in the places of their values: `{"start": "datetime"}`. */
  types?: HiddenTypes[];
  /** For a program: what the records of each output do not show, such as the order of its columns, or that it is there but empty. */
  layouts?: Record<string, string>;
}

/** A type's name or, for an object or a list, the hidden types of its parts by key or index. Null for none. */
export type HiddenTypes = string | null | { [key: string]: HiddenTypes };

export interface Failure {
  kind: "failure";
  /** `invalid`: the output is cyclic, too deep or too large. */
  cause: "threw" | "timedOut" | "crashed" | "invalid";
  /** Holds no path of the build's own, so the same fault reads the same in two builds. */
  message: string;
  /** The user's own line, as `file:line`. It is shown, never compared. */
  at?: string;
}

/** The adapter returned `build.unsupported`. */
export interface Unsupported {
  kind: "unsupported";
}

export interface ParserRequest {
  method: string;
  url: string;
}

export type SentRequest = {
  method: string;
  url: string;
  /** Those that the code set. */
  headers?: Record<string, string>;
  body?: string;
};

/** The Requests that a spider yielded and that had no response, as the adapters for Scrapy note them. */
export function unfollowedIn({ request }: Outcome): ParserRequest[] {
  return (Array.isArray(request) ? request : [])
    .filter((each) => fieldOf(each, "callback") && !fieldOf(each, "start"))
    .map((each) => ({ method: String(fieldOf(each, "method")), url: String(fieldOf(each, "url")) }));
}

/** With `${NAME}` in place of values from the environment, in all but the records, which are the parser's own. */
export function concealed(outcome: Outcome, variables: Variables): Outcome {
  const message = outcome.kind === "failure" && { message: conceal(outcome.message, variables) };
  const unanswered = outcome.unanswered?.map((request) => ({ ...request, url: conceal(request.url, variables) }));
  const request = outcome.request && mapText(outcome.request, (text) => conceal(text, variables));
  const sent = outcome.sent && (mapText(outcome.sent, (text) => conceal(text, variables)) as SentRequest[]);
  const prints = outcome.prints && conceal(outcome.prints, variables);
  return { ...outcome, ...message, unanswered, request, sent, prints };
}

/** A timeout or a crash may be the machine's doing, so it is never cached. */
export function isCacheable(outcome: Outcome): boolean {
  return outcome.kind !== "failure" || (outcome.cause !== "timedOut" && outcome.cause !== "crashed");
}
