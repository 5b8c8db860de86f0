export const dayMs = 86_400_000;

const koreaOffsetMs = 9 * 3_600_000;

/** The day in Korea that lies `days` after an instant, in the spellings that shops use. */
export function koreanDay(instant, days) {
  const shifted = new Date(instant.getTime() + koreaOffsetMs + days * dayMs);
  const iso = shifted.toISOString().slice(0, 10);
  const [year, month, day] = iso.split("-");
  return {
    iso,
    dotted: `${year}.${month}.${day}`,
    spaced: `${year}. ${Number(month)}. ${Number(day)}`,
    yearless: `${month}.${day}(${"일월화수목금토"[shifted.getUTCDay()]})`,
    slashed: `${month}/${day}`,
    compact: `${year.slice(2)}${month}${day}`,
    at: (time) => `${iso}T${time}+09:00`,
  };
}
