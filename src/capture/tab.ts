import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Frame, Page } from "playwright-core";
import { messageOf } from "../core/model/errors.ts";
import { formatDuration } from "../core/model/time.ts";
import { plural } from "../core/text/words.ts";
import { FetchError, type HttpRequest, type HttpResponse, TooLargeError } from "./http.ts";
import type { LoadedPage, Loader } from "./paging.ts";
import { scrollToEnd } from "./scroll.ts";
import { openShadowRoots, shownHtml } from "./shown-html.ts";
import { userAgent } from "./source-requests.ts";
import { Traffic } from "./traffic.ts";
import type { Visit } from "./visit.ts";

const viewport = { width: 1280, height: 900 };
/** An endless list would otherwise make an image too large to open. */
const tallestScreenshot = 16_000;
const screenshotMs = 30_000;
/** How long a busy machine may take to show a page that it has been given. */
const openingMs = 5000;
const longestTimerMs = 2 ** 31 - 1;

export interface TabOptions {
  deviceScaleFactor?: number;
}

/** One source's tab, with cookies of its own. */
export class Tab implements Loader {
  readonly page: Page;
  readonly #visit: Visit;
  readonly #traffic: Traffic;

  private constructor(page: Page, visit: Visit, traffic: Traffic) {
    this.page = page;
    this.#visit = visit;
    this.#traffic = traffic;
  }

  static async open(browser: Browser, visit: Visit, options: TabOptions): Promise<Tab> {
    const { timezone: timezoneId, timeoutMs } = visit.source;
    const settings = { userAgent, viewport, timezoneId, serviceWorkers: "block", acceptDownloads: false } as const;
    const context = await browser.newContext({ ...settings, ...options });
    context.setDefaultTimeout(timeoutMs);
    await context.addInitScript(openShadowRoots);
    const page = await context.newPage();
    page.on("popup", (popup) => popup.close().catch(() => {}));
    return new Tab(page, visit, await Traffic.of(page, visit));
  }

  async load(request: HttpRequest): Promise<LoadedPage> {
    this.#traffic.expected = request;
    const url = Object.assign(new URL(request.url), { username: "", password: "" });
    try {
      await this.#open(url);
    } catch (error) {
      if (error instanceof FetchError) throw error;
      // Chromium shows no page for an empty error or a 204, but they are answers all the same.
      const document = this.#document(error);
      if (document.body.length === 0 && !document.headers.location) return { ...document, encoding: null };
      throw browserFault(error);
    } finally {
      this.#traffic.expected = undefined;
    }
    return this.#inTime(() => this.#read());
  }

  async nextByClick(): Promise<(() => Promise<LoadedPage>) | undefined> {
    const target = this.page.locator(`css=${this.#visit.source.render?.click}`).filter({ visible: true }).first();
    if (!(await this.#inTime(async () => (await target.count()) > 0 && target.isEnabled()))) return undefined;
    return async () => {
      await this.#visit.pause(new URL(this.page.url()));
      return this.#inTime(async () => {
        // A real click would fail under a cookie banner.
        await target.dispatchEvent("click");
        await this.#traffic.quiet(this.#visit.source.timeoutMs);
        return this.#read();
      });
    };
  }

  close(): Promise<void> {
    return this.page.context().close();
  }

  /**
   * The visit limits the request, whose wait for the host's turn must not count against the page. So only idle time
   * counts here: a script of the page before can keep the browser from ever leaving it.
   */
  async #open(url: URL): Promise<void> {
    const limitMs = this.#visit.source.timeoutMs + openingMs;
    const opened = this.page.goto(url.href, { waitUntil: "commit", timeout: 0 }).then(() => true);
    while (!(await Promise.race([opened, sleep(500, false, { ref: false })]))) {
      if (this.#traffic.isIdleFor(limitMs)) throw browserFault(`it was stuck for ${formatDuration(limitMs)}`);
    }
  }

  /** A source with `render` gives its DOM and a screenshot. Any other gives the bytes that were served. */
  async #read(): Promise<LoadedPage> {
    const { render, encoding = null, maxBytes } = this.#visit.source;
    const flaws = await this.#settle();
    const document = this.#document();
    if (!render) return { ...document, encoding };
    // Around JSON, XML or text, the DOM is only the browser's viewer.
    if (!(await this.page.evaluate<string>("document.contentType")).includes("html")) return { ...document, encoding };
    const body = Buffer.from(document.body.length > 0 ? await shownHtml(this.page.mainFrame()) : "");
    if (body.length > maxBytes) throw new TooLargeError(maxBytes);
    const clip = { x: 0, y: 0, width: viewport.width, height: tallestScreenshot };
    const screenshot = await this.page.screenshot({ fullPage: true, clip, timeout: screenshotMs });
    return { ...document, url: new URL(this.page.url()), body, encoding: "utf-8", screenshot, ...flaws };
  }

  /** Lets the page's scripts finish. Returns what is wrong with it, if anything is. */
  async #settle(): Promise<Pick<LoadedPage, "fault" | "doubt">> {
    const { render: { waitFor, scroll = 0 } = {}, timeoutMs } = this.#visit.source;
    await this.page.waitForLoadState("domcontentloaded");
    if (waitFor !== undefined && this.#document().status < 400) {
      const appeared = await this.#appears(waitFor);
      if (!appeared)
        return { fault: `nothing matched render.waitFor (${waitFor}) within ${formatDuration(timeoutMs)}` };
    }
    await this.#traffic.quiet(timeoutMs / 2);
    const { isCutShort, dropsItems } = await scrollToEnd(this.page, scroll, () => this.#traffic.quiet(timeoutMs / 2));
    const dropping =
      "it drops its items as it is scrolled, so no one page holds them all. Capture the API that it reads";
    return {
      fault: this.#traffic.takeRefusal() ?? (dropsItems ? dropping : undefined),
      doubt: isCutShort ? `it was still growing after ${plural(scroll, "scroll")}. Raise render.scroll` : undefined,
    };
  }

  /** Whether a selector comes to match in time, in the page or in one of its frames. */
  async #appears(selector: string): Promise<boolean> {
    const end = performance.now() + this.#visit.source.timeoutMs;
    // A frame that is being replaced cannot be asked, and is asked again.
    const countIn = (frame: Frame) =>
      frame
        .locator(`css=${selector}`)
        .count()
        .catch((error) => {
          if (this.page.isClosed() || /selector/i.test(messageOf(error))) throw error;
        });
    do {
      for (const frame of this.page.frames()) if (frame.url() !== "" && (await countIn(frame))) return true;
      await sleep(100);
    } while (performance.now() < end);
    return false;
  }

  #document(otherwise?: unknown): HttpResponse {
    const { document = browserFault(otherwise) } = this.#traffic;
    if (document instanceof Error) throw document;
    return document;
  }

  /** A script that never yields would stall calls that have no time limit of their own. */
  async #inTime<T>(work: () => Promise<T>): Promise<T> {
    const { timeoutMs, render } = this.#visit.source;
    const limitMs = Math.min(3 * timeoutMs + screenshotMs + 4000 * (render?.scroll ?? 0), longestTimerMs);
    const stalled = new FetchError(
      `rendering did not end within ${formatDuration(limitMs)}. Raise timeout if it is slow`,
      { failure: "down" },
    );
    let timer: NodeJS.Timeout | undefined;
    try {
      return await Promise.race([
        work(),
        new Promise<never>((_, reject) => {
          timer = setTimeout(reject, limitMs, stalled);
        }),
      ]);
    } catch (error) {
      throw error instanceof FetchError ? error : browserFault(error);
    } finally {
      clearTimeout(timer);
    }
  }
}

function browserFault(error: unknown): FetchError {
  return new FetchError(`the browser gave up: ${messageOf(error).split("\n")[0]}`, { failure: "down" });
}
