import { validate } from "node-cron";
import { z } from "zod";
import type { JsonObject } from "../core/model/json.ts";
import { instantHelp, parseDuration, parseInstant } from "../core/model/time.ts";
import { shown } from "./check.ts";

export const text = z.string().trim().min(1);

export const name = text.max(100).regex(/^[\p{L}\p{N}_][\p{L}\p{N}._-]*$/u, {
  error: ({ input }) => `cannot be ${shown(input)}. Use letters, digits, ".", "_" and "-".`,
});

export const jsonObject = z.record(z.string(), z.json()) as z.ZodType<JsonObject>;

/** A list, or its one item without the brackets. */
export function listOf<T extends z.ZodType>(item: T, least = 0) {
  return z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item).min(least));
}

/** One of some words, in any letter case. */
export function choice<const Words extends readonly [string, ...string[]]>(words: Words) {
  const spell = (value: unknown) => words.find((word) => word.toLowerCase() === String(value).toLowerCase()) ?? value;
  return z.preprocess(spell, z.enum(words));
}

/** Text that `parse` understands. `help` says how to write it. */
export function parsed<T>(parse: (text: string) => T | undefined, help: string) {
  return z.string().transform((input, context) => {
    const value = parse(input.trim());
    if (value === undefined) context.addIssue({ code: "custom", message: `cannot be ${shown(input)}. ${help}.` });
    return value as T;
  });
}

export const duration = parsed((input) => {
  const ms = input === "0" ? 0 : parseDuration(input);
  // Node's timers overflow at 24.8 days.
  return ms !== undefined && ms >= 0 && ms < 2 ** 31 ? ms : undefined;
}, "Give a duration with its unit, such as 500ms, 10s or 2m");

export const timeLimit = duration.refine((ms) => ms > 0, "must be longer than 0s.");

export const size = parsed((input) => {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([kmg])i?b?$/.exec(input.toLowerCase()) ?? [];
  return Number(amount) > 0 ? Math.ceil(Number(amount) * 1024 ** ("kmg".indexOf(unit) + 1)) : undefined;
}, "Give a size with its unit, such as 512mb or 2gb");

export const timezone = parsed((input) => {
  if (/^[+-]/.test(input)) return undefined;
  try {
    const known = new Intl.DateTimeFormat("en", { timeZone: input }).resolvedOptions().timeZone;
    // Intl also renames zones (Asia/Kolkata to Asia/Calcutta). Take its spelling only to mend letter case.
    return known.toLowerCase() === input.toLowerCase() || !/[A-Z].*[a-z]/.test(input) ? known : input;
  } catch {
    return undefined;
  }
}, "Give an IANA zone, such as Asia/Seoul or UTC");

export const schedule = parsed(
  (input) => (validate(input) ? input : undefined),
  'Give a cron expression in quotes, such as "0 */6 * * *"',
);

/** A time. One without an offset is in `zone`. */
export function instant(zone: string) {
  return parsed((input) => parseInstant(input, zone), instantHelp);
}

/** A list in which no two items have the same `field`. It is checked even when an item has other faults. */
export function uniqueBy<T extends z.ZodType>(field: string, item: T) {
  const reportRepeats = (items: unknown[], context: z.RefinementCtx) => {
    const seen = new Set<unknown>();
    items.forEach((entry, index) => {
      const value = (entry as Record<string, unknown> | null)?.[field];
      if (value !== undefined && seen.has(value)) {
        context.addIssue({ code: "custom", path: [index, field], message: `repeats ${shown(value)}. Rename one.` });
      }
      seen.add(value);
    });
  };
  return z.array(item).superRefine(reportRepeats, { when: ({ value }) => Array.isArray(value) });
}
