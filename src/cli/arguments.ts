import { InvalidArgumentError } from "commander";
import { UserError } from "../core/model/errors.ts";
import { type Instant, instantHelp, parseInstant } from "../core/model/time.ts";

/** The value of a flag that takes a time. One without an offset is in `timezone`. */
export function instantFlag(flag: string, text: string | undefined, timezone: string): Instant | undefined {
  if (text === undefined) return undefined;
  const instant = parseInstant(text, timezone);
  if (instant === undefined) throw new UserError(`${flag} cannot be "${text}". ${instantHelp}.`);
  return instant;
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}

/** For a flag that may be repeated, or given a list with commas. */
export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((item) => item.trim())];
}

/** A daemon's address, without the login, query or last slash that may have been pasted with it. */
export function daemonUrl(text: string): string {
  const url = /^https?:\/\//i.test(text.trim()) ? URL.parse(text) : null;
  if (!url) throw new UserError("The daemon's address must be a full URL, such as http://127.0.0.1:7340");
  return url.origin + url.pathname.replace(/\/+$/, "");
}
