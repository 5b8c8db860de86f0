import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:https";
import { createInterface } from "node:readline";
import { execaSync } from "execa";
import { type Browser, chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { findChromium } from "../../src/capture/chromium.ts";
import { startUi } from "../../src/daemon/review/ui.ts";
import { Folder } from "../support/folder.ts";

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** A tab with no cookies. The test fails if the review page throws, breaks its own policy or opens an alert. */
export async function openTab(options = {}) {
  browser ??= chromium.launch({
    executablePath: findChromium(process.env) ?? expect.fail("These tests need Chromium on PATH."),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-gpu"],
  });
  const context = await (await browser).newContext(options);
  context.setDefaultTimeout(120_000);
  const tab = await context.newPage();
  const faults = [];
  tab.on("pageerror", (error) => faults.push(error.message));
  tab.on("dialog", (dialog) => faults.push(`alert: ${dialog.message()}`) && dialog.dismiss());
  await tab.exposeFunction("reportViolation", (directive) => faults.push(directive));
  await tab.addInitScript(() => {
    if (location.pathname.startsWith("/api/")) return;
    addEventListener("securitypolicyviolation", (event) => reportViolation(event.violatedDirective));
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return tab;
}

/** The real command. It gives the link that it printed. */
export async function startUiCommand(folder, env = {}) {
  const process = folder.sweepgate(["ui"], env);
  const stop = (signal = "SIGTERM") => {
    process.kill(signal);
    return process;
  };
  onTestFinished(() => stop());
  const printed = once(createInterface(process.stdout), "line");
  const [link] = await Promise.race([printed, process.then(({ stderr }) => [`It ended: ${stderr}`])]);
  expect(link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);
  return { link, url: new URL(link).origin, stop };
}

export function press(within, name) {
  return within.getByRole("button", { name, exact: true }).click();
}

export function heading(tab, name) {
  return tab.getByRole("heading", { name, exact: true }).waitFor();
}

export const phone = { viewport: { width: 390, height: 800 }, hasTouch: true };

/** `sweepgate ui` in this process. Gives a tab that is signed in, and `visit(path)` for it and for further tabs. */
export async function openUi(context, options = {}) {
  const ui = await startUi({ ...context, environment: { ...context.environment, SWEEPGATE_LOG_LEVEL: "error" } }, 0);
  onTestFinished(() => ui.stop());
  const tab = await openTab(options);
  await tab.goto(ui.url);
  const url = new URL(ui.url).origin;
  return { tab, secondTab: (path) => secondTab(tab, url + path), visit: (path) => tab.goto(url + path) };
}

/** The same session in a window of its own, since Chromium draws a tab behind another only once a second. */
export async function secondTab(first, url) {
  const tab = await openTab({
    storageState: { cookies: await first.context().cookies(), origins: [] },
    ignoreHTTPSErrors: true,
  });
  await tab.goto(url);
  return tab;
}

/** Waits for the word on a write. */
export function notice(tab, hasText) {
  return tab.locator(".notice", { hasText }).waitFor();
}

/** Opens a dialog, gives the reason, and confirms. */
export async function decide(within, opener, reason, confirmer) {
  const tab = within.page?.() ?? within;
  await press(within, opener);
  await tab.locator("dialog input").fill(reason);
  await press(tab.locator("dialog"), confirmer);
}

/** A double click whose second half comes after the page has answered, and so lands on the next item's button. */
export async function slowDoubleClick(button, answered) {
  const [tab, name] = [button.page(), await button.innerText()];
  await button.hover();
  const { x, y, width, height } = await button.boundingBox();
  for (const clickCount of [1, 2]) {
    expect(
      await tab.evaluate(([x, y]) => document.elementFromPoint(x, y).textContent, [x + width / 2, y + height / 2]),
    ).toBe(name);
    await tab.mouse.down({ clickCount });
    await tab.mouse.up({ clickCount });
    await answered();
  }
}

/** Nothing sticks out of a phone's screen. With SCREENSHOTS=FOLDER, it also saves the view, narrow and wide. */
export async function fitsAPhone(tab, name) {
  const [own, folder] = [tab.viewportSize(), process.env.SCREENSHOTS];
  await tab.locator(".loading").first().waitFor({ state: "detached" });
  for (const width of folder ? [1280, 390] : [390]) {
    await tab.setViewportSize({ width, height: 800 });
    if (folder) {
      // Chromium draws no frame that is out of view.
      const isWhole = (await tab.locator("dialog").count()) === 0;
      const height = isWhole ? await tab.evaluate(() => document.documentElement.scrollHeight) : 800;
      await tab.setViewportSize({ width, height: Math.min(height, 5000) });
      await tab.waitForTimeout(300);
      await tab.screenshot({ path: `${folder}/${name}-${width}.png` });
    }
    expect([name, await tab.evaluate(() => document.documentElement.scrollWidth)]).toEqual([name, width]);
  }
  await tab.setViewportSize(own);
}

let certificate: { key: string; cert: string } | undefined;

/** An HTTPS server on loopback, with a certificate of its own making. */
export async function serveTls(answer) {
  if (!certificate) {
    const folder = new Folder();
    const words =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1 -keyout key -out cert";
    execaSync("openssl", words.split(" "), { cwd: folder.path });
    certificate = { key: folder.read("key"), cert: folder.read("cert") };
  }
  const server = createServer(certificate, answer);
  const site = { connections: 0 };
  server.on("connection", () => site.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(site, { url: `https://127.0.0.1:${server.address().port}` });
}

/** Ends TLS for `target()`. Like a proxy with no settings, it passes on neither the host's name nor the scheme. */
export function tlsProxy(target) {
  return serveTls((incoming, answer) => {
    const url = new URL(incoming.url, target());
    const passed = request(url, { method: incoming.method, headers: { ...incoming.headers, host: url.host } });
    passed.on("response", (response) => response.pipe(answer.writeHead(response.statusCode, response.headers)));
    passed.on("error", () => answer.destroy());
    incoming.pipe(passed);
  });
}
