import type { Period, Status } from "./types.ts";

export function statusOf(item: { title: string; period: Period; soldOut: boolean }, now: Date): Status {
  const titleSaysSoldOut = item.title.startsWith("[품절]");
  if (item.soldOut || titleSaysSoldOut) return "sold_out";
  if (item.period.endsAt && new Date(item.period.endsAt) < now) return "expired";
  return "active";
}
