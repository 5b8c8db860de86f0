import { dayOf } from "@market/shared";

export function parseOffers({ offers }) {
  return offers.map(({ article, label, until }) => ({ sku: article, name: label, lastDay: dayOf(until) }));
}
