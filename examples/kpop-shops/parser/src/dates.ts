/** A date in a title, and where it stands there. */
export interface WrittenDate {
  day: string;
  time: string | undefined;
  from: number;
  to: number;
}

// "2026.06.02", "2026. 6. 2", "2026-06-02" or "06.02(화)", each with an optional "15:00". Without a year the weekday is
// required, or "Ver. 1.5" would be a date. A time has four digits, because "1:1" is a kind of video call.
const datePattern = /(?:(20\d\d)[.-] ?(\d\d?)[.-] ?(\d\d?)|(\d\d?)\.(\d\d?)\([월화수목금토일]\))(?: (\d\d:\d\d))?/g;

export function findDates(title: string, now: Date): WrittenDate[] {
  return [...title.matchAll(datePattern)].map((match) => {
    const month = Number(match[2] ?? match[4]);
    const day = Number(match[3] ?? match[5]);
    const year = match[1] ?? nearestYear(month, day, now);
    return {
      day: `${year}-${twoDigits(month)}-${twoDigits(day)}`,
      time: match[6],
      from: match.index,
      to: match.index + match[0].length,
    };
  });
}

export function startOf(date: WrittenDate): string {
  return `${date.day}T${date.time ?? "00:00"}:00+09:00`;
}

export function endOf(date: WrittenDate): string {
  return `${date.day}T${date.time ?? "23:59"}:59+09:00`;
}

/** Read in late December, "01.03" is next year's. */
function nearestYear(month: number, day: number, now: Date): number {
  const thisYear = now.getUTCFullYear();
  const distance = (year: number) => Math.abs(Date.UTC(year, month - 1, day) - now.getTime());
  return [thisYear - 1, thisYear, thisYear + 1].reduce((best, year) => (distance(year) < distance(best) ? year : best));
}

function twoDigits(value: number): string {
  return String(value).padStart(2, "0");
}
