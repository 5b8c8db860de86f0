/** Says what it found, or gives a note. It throws for a problem, with the way out. */
export type HealthCheck = [name: string, look: () => string | { note: string } | Promise<string | { note: string }>];

export interface Diagnosis {
  name: string;
  /** A `note` is about something that this setup does not need, or not yet. */
  state: "ok" | "note" | "problem";
  detail: string;
}
