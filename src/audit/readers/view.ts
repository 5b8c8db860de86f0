/// <reference lib="dom" />
import type { Page } from "playwright-core";
import { messageOf } from "../../core/model/errors.ts";
import { type Box, type Drawn, type Layout, ReadingError, type Screenshot, type View } from "../rules/reading.ts";

/** In CSS pixels. What lies beyond is in the layout but not in the screenshot, so it cannot be confirmed. */
const maxScreenshot = { width: 2000, height: 20_000 };

/** Looks at a loaded page: its pixels, and what the browser drew where. */
export async function lookAt(page: Page, timeoutMs: number): Promise<Pick<View, "screenshot" | "layout">> {
  // A script that never yields would stall the calls into the page, which have no time limit of their own.
  const timer = setTimeout(() => page.close({ reason: "it stopped answering" }).catch(() => {}), timeoutMs);
  try {
    return await look(page);
  } catch (error) {
    throw new ReadingError(`the page could not be looked at (${messageOf(error).split("\n")[0]})`);
  } finally {
    clearTimeout(timer);
  }
}

async function look(page: Page) {
  await page.evaluate(settle, maxScreenshot.height);
  const { width, height, scale, ...layout } = await page.evaluate(measure);
  const size = { width: Math.min(width, maxScreenshot.width), height: Math.min(height, maxScreenshot.height) };
  // OCR takes a link's underline for a stroke of every Hangul syllable above it.
  const style = "a { text-decoration-line: none !important }";
  const png = await page.screenshot({ fullPage: true, clip: { x: 0, y: 0, ...size }, animations: "disabled", style });
  return { screenshot: { png, ...size, scale }, layout };
}

/** Runs in the page. Scrolls down it, since themes reveal cards and load pictures only then. */
async function settle(maxHeight: number): Promise<void> {
  // The build has its page already. More items that the scrolling fetched would all seem missing.
  const [{ fetch }, { send }] = [window, XMLHttpRequest.prototype];
  window.fetch = () => new Promise(() => {});
  XMLHttpRequest.prototype.send = () => {};
  const bottom = Math.min(document.documentElement.scrollHeight, maxHeight);
  for (let top = 0; top < bottom; top += innerHeight * 0.8) {
    scrollTo({ top, behavior: "instant" });
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 60)));
  }
  window.fetch = fetch;
  XMLHttpRequest.prototype.send = send;

  const loaded = [
    document.fonts.ready,
    ...[...document.images].filter((image) => image.checkVisibility()).map((image) => image.decode()),
  ];
  await Promise.race([Promise.allSettled(loaded), new Promise((resolve) => setTimeout(resolve, 5000))]);
  for (const animation of document.getAnimations()) {
    if (animation.effect?.getComputedTiming().endTime !== Number.POSITIVE_INFINITY) animation.finish();
  }
}

/** Runs in the page, so it can use nothing from outside itself. It asks for no element by name, class or id. */
function measure(): Layout & Omit<Screenshot, "png"> {
  const elements: Drawn[] = [];
  const outOfView: string[] = [];
  const root = document.documentElement;
  const whole = { x: 0, y: 0, width: root.scrollWidth, height: Math.max(root.scrollHeight, innerHeight) };
  const boxOf = ({ x, y, width, height }: DOMRect): Box => ({ x: x + scrollX, y: y + scrollY, width, height });
  const isLegible = ({ width, height }: Box) => width > 2 && height > 2;

  function overlap(a: Box, b: Box): Box {
    const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
    const [right, bottom] = [Math.min(a.x + a.width, b.x + b.width), Math.min(a.y + a.height, b.y + b.height)];
    return { x, y, width: Math.max(0, right - x), height: Math.max(0, bottom - y) };
  }

  function addText(text: string, box: Box, clip: Box, parent: number, style: CSSStyleDeclaration): void {
    if (style.visibility !== "visible" || (text.trim() !== "" && !isLegible(box))) return;
    const seen = overlap(box, clip);
    const emphasis = Number.parseFloat(style.fontSize) + (Number(style.fontWeight) >= 600 ? 2 : 0);
    if (isLegible(seen) || text.trim() === "") {
      elements.push({ parent, tag: "#text", classes: [], box: seen, inline: true, text, emphasis });
    } else if (clip !== whole && isLegible(clip) && box.x > -5000) {
      // A slide of a carousel, or a row of a scrolling pane: neither shown nor hidden.
      outOfView.push(text);
    }
  }

  function addGenerated(element: Element, side: string, box: Box, clip: Box, parent: number): void {
    const style = getComputedStyle(element, side);
    const text = /^"(.*\p{L}.*)"$/u.exec(style.content)?.[1];
    if (text && style.display !== "none" && style.opacity !== "0") {
      elements.push({ parent, tag: side, classes: [], box, inline: false });
      addText(text, box, clip, elements.length - 1, style);
    }
  }

  function visit(element: Element, parent: number, outerClip: Box): void {
    const style = getComputedStyle(element);
    if (style.display !== "contents" && !element.checkVisibility({ opacityProperty: true })) return;
    if (style.clip === "rect(0px, 0px, 0px, 0px)" || style.clipPath === "inset(50%)") return;
    const box = boxOf(element.getBoundingClientRect());
    const inline = style.display === "inline" || style.display === "contents";
    const escapes = style.position === "fixed" || (element instanceof HTMLElement && isOutOfFlow(element, style));
    const ownClip = escapes ? whole : outerClip;
    const clips = parent >= 0 && !inline && style.overflow !== "visible";
    const clip = clips ? overlap(box, ownClip) : ownClip;
    const tag = element.localName;
    const painted = style.backgroundImage.includes("url(") && element.children.length === 0;
    const seen = overlap(box, ownClip);
    const picture = (/^(img|svg|canvas)$/.test(tag) || painted) && style.visibility === "visible" && isLegible(seen);
    const index = elements.length;
    elements.push({
      parent,
      tag,
      classes: [...element.classList],
      box: seen,
      inline: inline && tag !== "br",
      picture,
      image: picture ? imageOf(element, style) : undefined,
      text: picture ? (element.getAttribute("alt") ?? element.getAttribute("aria-label") ?? "") : undefined,
      link: element instanceof HTMLAnchorElement ? element.href : element.hasAttribute("onclick") ? "" : undefined,
      floats: /fixed|sticky/.test(style.position) && box.width * box.height < (innerWidth * innerHeight) / 2,
      aside: /^(nav|aside|footer)$/.test(tag) || /^(navigation|menu|contentinfo)$/.test(element.role ?? ""),
    });
    addGenerated(element, "::before", box, clip, index);
    const children = element instanceof HTMLSlotElement ? element.assignedNodes({ flatten: true }) : undefined;
    for (const child of children ?? (element.shadowRoot ?? element).childNodes) {
      if (child instanceof Element) visit(child, index, clip);
      if (!(child instanceof Text)) continue;
      const range = new Range();
      range.selectNodeContents(child);
      addText(child.data.replace(/\s+/g, " "), boxOf(range.getBoundingClientRect()), clip, index, style);
    }
    addGenerated(element, "::after", box, clip, index);
  }

  function imageOf(element: Element, style: CSSStyleDeclaration): string | undefined {
    if (element instanceof HTMLCanvasElement) return undefined;
    const own = element instanceof HTMLImageElement ? element.currentSrc || element.src : element.innerHTML;
    return `${own} ${style.backgroundImage} ${style.backgroundPosition}`;
  }

  /** An absolutely placed element is not clipped by the static boxes around it. */
  function isOutOfFlow(element: HTMLElement, style: CSSStyleDeclaration): boolean {
    return style.position === "absolute" && element.offsetParent === document.body;
  }

  if (document.body) visit(document.body, -1, whole);
  return { elements, outOfView, width: whole.width, height: whole.height, scale: devicePixelRatio };
}
