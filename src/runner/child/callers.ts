import { fileURLToPath } from "node:url";

const ownFolder = new URL(".", import.meta.url);
const toolPrefixes = ["node:", ownFolder.href, fileURLToPath(ownFolder)];
const toolPackage =
  /[/\\]node_modules[/\\](tsx|esbuild|cjs-module-lexer|@?oxc-parser|@oxc-coverage-instrument|@emnapi)[/\\]/;

/** Node itself, this folder, and the packages that load and instrument code: what they read is no input of the parser's. */
export function isTool(file: string): boolean {
  return toolPrefixes.some((prefix) => file.startsWith(prefix)) || toolPackage.test(file);
}

/** These space out calls, or drive a browser or a crawl. On a clock that stands still they would wait for ever. */
const machinery =
  /[/\\](node_modules|site-packages)[/\\](bottleneck|p-queue|p-throttle|p-ratelimit|axios-rate-limit|throttled-queue|tsx|@?(playwright|patchright|puppeteer|crawlee|apify)[\w-]*|selenium-webdriver|proper-lockfile|rxjs|ws)[/\\]/;

/** It gets the real clock and real randomness, and makes no records. */
export function isMachinery(file: string): boolean {
  return machinery.test(file);
}

/** Up to `depth` frames of the stack that called `callee`, or undefined if a tool made the call. */
export function userStack(callee: (...values: never[]) => unknown, depth: number): NodeJS.CallSite[] | undefined {
  const frames = stackOf(callee, depth);
  const caller = frames.find((frame) => frame.getFileName() || frame.isEval())?.getFileName();
  // `promisify` only passes the user's call on.
  return caller && isTool(caller) && caller !== "node:internal/util" ? undefined : frames;
}

export function stackOf(callee: (...values: never[]) => unknown, depth: number): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {} as { stack: NodeJS.CallSite[] };
  Error.prepareStackTrace = (_, frames) => frames;
  Error.stackTraceLimit = depth;
  Error.captureStackTrace(holder, callee);
  const frames = holder.stack;
  Error.prepareStackTrace = prepareStackTrace;
  Error.stackTraceLimit = stackTraceLimit;
  return frames;
}
