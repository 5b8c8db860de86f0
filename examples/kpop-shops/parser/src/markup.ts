import { type CheerioAPI, load } from "cheerio";

type Selection = ReturnType<CheerioAPI>;

/** The elements that match, on a page rid of what a visitor does not see: scripts, hidden labels and hidden items. */
export function selectVisible(html: string, selector: string): Selection[] {
  const $ = load(html);
  $('script, .displaynone, [style*="display:none"]').remove();
  $("br").replaceWith(" ");
  return $(selector)
    .toArray()
    .map((element) => $(element));
}

/** Throws where the attribute is missing, so that a redesign does not pass as a page of nameless items. */
export function attribute(element: Selection, name: string): string {
  const value = element.attr(name);
  if (!value) throw new Error(`An item has no ${name}.`);
  return value;
}

/** One parameter of a link. The rest is left undecoded, since makeshop escapes EUC-KR bytes. */
export function numberInLink(href: string, parameter: string): string {
  const value = new RegExp(`[?&]${parameter}=(\\d+)`).exec(href)?.[1];
  if (!value) throw new Error(`The link ${href} has no ${parameter}.`);
  return value;
}
