import { messageOf } from "../../core/model/errors.ts";

/** Says what it found, or gives a note. It throws for a problem, with the way out. */
export type HealthCheck = [name: string, look: () => string | { note: string } | Promise<string | { note: string }>];

export interface Diagnosis {
  name: string;
  /** A `note` is about something that this setup does not need, or not yet. */
  state: "ok" | "note" | "problem";
  detail: string;
}

/** What a side product needs of this machine, as the config stands. */
export interface SideNeeds {
  chromium: boolean;
  checks: HealthCheck[];
}

/** The lack of something that is not needed is only a note. */
export function neededIf(isNeeded: boolean, users: string, look: () => Promise<string>) {
  return isNeeded ? look() : look().catch((error) => ({ note: `Only for ${users}. ${messageOf(error)}` }));
}
