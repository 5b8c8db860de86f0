import { once } from "node:events";
import { createInterface } from "node:readline";
import { type Browser, chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { findChromium } from "../../src/capture/chromium.ts";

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
export async function startUi(folder, env = {}) {
  const process = folder.sweepgate(["ui"], env);
  const stop = () => {
    process.kill();
    return process;
  };
  onTestFinished(stop);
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
