import { createRequire } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const tsxPackage = createRequire(import.meta.url).resolve("tsx/package.json");
const esbuildPackage = createRequire(tsxPackage).resolve("esbuild/package.json");
const toolFolders = [fileURLToPath(import.meta.url), tsxPackage, esbuildPackage].map((file) => dirname(file));
const toolPrefixes = ["node:", ...toolFolders.flatMap((folder) => [folder, `${pathToFileURL(folder).href}/`])];

/** Node itself, the TypeScript loader and this folder: what they read says nothing about the parser. */
export function isTool(file: string): boolean {
  return toolPrefixes.some((prefix) => file.startsWith(prefix));
}

/** Up to `depth` frames of the stack that called `callee`, or none if a tool made the call. */
export function userStack(callee: (...values: never[]) => unknown, depth: number): NodeJS.CallSite[] | undefined {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {} as { stack: NodeJS.CallSite[] };
  Error.prepareStackTrace = (_, frames) => frames;
  Error.stackTraceLimit = depth;
  Error.captureStackTrace(holder, callee);
  const frames = holder.stack;
  Error.prepareStackTrace = prepareStackTrace;
  Error.stackTraceLimit = stackTraceLimit;
  const caller = frames.find((frame) => frame.getFileName())?.getFileName();
  // `promisify` only passes the user's call on.
  return caller && isTool(caller) && caller !== "node:internal/util" ? undefined : frames;
}
