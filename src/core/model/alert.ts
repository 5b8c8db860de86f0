/** A message for people. All of it is plain text, and any of it may quote a page. */
export interface Alert {
  title: string;
  summary: string;
  /** The most important first: those that do not fit are only counted. */
  details?: { heading: string; lines: string[] }[];
  commands?: [purpose: string, command: string][];
  /** Where the review page shows it, such as /sweeps/ID. */
  path?: string;
}

/** What became of one try to deliver an alert. */
export type PostResult =
  | { kind: "sent" }
  /** Slack is busy, down or out of reach. */
  | { kind: "later"; error: string; afterMs?: number }
  /** The address takes no message any more. */
  | { kind: "gone"; error: string }
  /** A refusal that is not in Slack's words. It may be about this message, or come from a proxy. */
  | { kind: "unexplained"; error: string }
  /** Slack will never take this message, but may take others. */
  | { kind: "refused"; error: string };
