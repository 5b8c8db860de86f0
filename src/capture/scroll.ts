import type { Page } from "playwright-core";

/**
 * Measures the page and each pane in it that scrolls. It then moves them to their ends a screen at a time, since a
 * list may load more only when a marker above the footer comes into sight.
 */
const lookAndScroll = `async (isScrolling) => {
  const drawn = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const roots = [document];
  const elements = [];
  for (const root of roots) for (const element of root.querySelectorAll("*")) {
    elements.push(element);
    if (element.shadowRoot) roots.push(element.shadowRoot);
  }
  const panes = elements.filter((each) => each.scrollHeight > each.clientHeight + 1 && each.clientHeight >= 100 &&
    /auto|scroll/.test(getComputedStyle(each).overflowY));
  const all = [...new Set([document.scrollingElement, ...panes])].filter(Boolean);
  const texts = elements.filter((each) => each.childElementCount === 0 && each.checkVisibility()).map((each) => each.textContent.trim());
  const height = all.reduce((sum, pane) => sum + pane.scrollHeight, 0);
  for (const pane of isScrolling ? all : []) {
    const end = pane.scrollHeight;
    const step = Math.max(Math.min(pane.clientHeight, innerHeight), (end - pane.scrollTop) / 20, 100);
    for (let top = pane.scrollTop + step; top < end + step; top += step) {
      pane.scrollTo({ top, behavior: "instant" });
      await drawn();
    }
  }
  return { height, texts: texts.filter(Boolean) };
}`;

/** A banner or a counter changes a few texts. A list that keeps only the rows in sight loses many. */
const leastLostTexts = 10;

export interface Scrolled {
  /** It was still growing at the last scroll that was allowed. */
  isCutShort?: boolean;
  /** What it showed at first is no longer in it. */
  dropsItems?: boolean;
}

/** Scrolls a page until it stops growing, at most `times`. `settle` waits for what a scroll has begun to load. */
export async function scrollToEnd(page: Page, times: number, settle: () => Promise<void>): Promise<Scrolled> {
  if (times === 0) return {};
  const look = (isScrolling: boolean) =>
    page.evaluate<{ height: number; texts: string[] }>(`(${lookAndScroll})(${isScrolling})`);
  const first = await look(false);
  let [before, after] = [{ ...first, height: -1 }, first];
  for (let step = 0; step < times && after.height > before.height; step++) {
    before = await look(true);
    await settle();
    after = await look(false);
  }
  const kept = new Set(after.texts);
  const shown = new Set(first.texts);
  const lost = [...shown].filter((text) => !kept.has(text)).length;
  return { isCutShort: after.height > before.height, dropsItems: lost >= leastLostTexts && lost * 4 >= shown.size };
}
