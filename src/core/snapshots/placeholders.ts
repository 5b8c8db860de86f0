import { DateTime } from "luxon";
import type { Source } from "../model/source.ts";
import type { Instant } from "../model/time.ts";

/** `{page}`, `{offset:40}` and `{date-1d:YYYYMMDD}`, but not `${NAME}`. */
const placeholder = /(?<!\$)\{(?:(page)|offset:([1-9]\d*)|date(?:([+-]\d{1,4})(d|w|mo|y))?(?::([YyMDdHm\W_T]+?))?)\}/g;
const units = { d: "days", w: "weeks", mo: "months", y: "years" };

export interface Moment {
  at: Instant;
  timezone: string;
  /** Counts from 1. */
  page: number;
}

export function fillPlaceholders(text: string, { at, timezone, page }: Moment): string {
  return text.replace(placeholder, (_, isPage, step, amount, unit: keyof typeof units, format = "YYYY-MM-DD") => {
    if (isPage) return String(page);
    if (step) return String((page - 1) * Number(step));
    const date = DateTime.fromMillis(at, { zone: timezone, locale: "en-US" });
    const shifted = amount ? date.plus({ [units[unit]]: Number(amount) }) : date;
    return format.replace(/[Yy]+|M+|[Dd]+|H+|m+/g, (token: string) =>
      shifted.toFormat(/[YD]/.test(token) ? token.toLowerCase() : token),
    );
  });
}

/** Whether a request differs from page to page. */
export function isNumbered({ url, body }: { url?: string; body?: string }): boolean {
  return [...`${url} ${body}`.matchAll(placeholder)].some(([, isPage, step]) => isPage ?? step);
}

/** `{cursor}`, or `{cursor:*}` where the first page needs a value of its own. */
export const cursorPlaceholder = /(?<!\$)\{cursor(?::([^{}]*))?\}/;

export function hasCursor({ url, body, headers = {} }: { url?: string; body?: string; headers?: object }): boolean {
  return cursorPlaceholder.test([url, body, ...Object.values(headers)].join(" "));
}

/** Something in a URL that looks like a placeholder and is none, such as `{pgae}`. */
export function strayPlaceholder(url: string): string | undefined {
  return /(?<!\$)\{[a-z][^{}]*\}/i.exec(
    url.replace(placeholder, "").replace(new RegExp(cursorPlaceholder, "g"), ""),
  )?.[0];
}

/** Whether its listing may have more than one page. */
export function isPaged(source: Source): boolean {
  return source.maxPages > 1 && (isNumbered(source) || (source.next ?? source.render?.click) !== undefined);
}
