import { getText } from "@/lib/http";
import { summarise } from "@/lib/summary";

export interface FanEvent {
  id: string;
  title: string;
  winners?: number;
  summary?: string | null;
}

export async function scrapeEvents(listUrl: string): Promise<FanEvent[]> {
  const links = [...(await getText(listUrl)).matchAll(/<a href="(\/events\/(\d+))">(.+?)<\/a>/g)];
  return Promise.all(links.map(async ([, href, id, title]) => ({ id, title, ...(await details(href, listUrl)) })));
}

async function details(href: string, base: string): Promise<Partial<FanEvent>> {
  try {
    const html = await getText(new URL(href, base));
    const winners = Number(/(\d+)명/.exec(html)?.[1]);
    return { winners, summary: await summarise(html) };
  } catch {
    return {};
  }
}
