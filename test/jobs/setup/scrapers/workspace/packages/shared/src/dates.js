import dayjs from "dayjs";

export function dayOf(instant) {
  return dayjs(instant).format("YYYY-MM-DD");
}
