import Module, { createRequire, type LoadFnOutput, type ResolveFnOutput } from "node:module";
import { isAbsolute } from "node:path";
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { isInPackage } from "../../system/paths.ts";
import type { NodeSetup } from "../protocol.ts";
import { isTool } from "./callers.ts";
import { ModuleHooks } from "./hooks.ts";
import { placesOfMissing } from "./missing.ts";
import { observe } from "./observations.ts";
import { watchFiles, watchUntraceable } from "./reads.ts";
import { Sources } from "./sources.ts";

// To import these, Node would first scan all of esbuild for its exports, which is a fifth of this process's start.
const require = createRequire(import.meta.url);
const { register: registerCommonJs }: typeof import("tsx/cjs/api") = require("tsx/cjs/api");
const { register: registerModules }: typeof import("tsx/esm/api") = require("tsx/esm/api");

type Hook<Output> = (
  name: string,
  context: { parentURL?: string },
  next: (name: string, context: object) => Output,
) => Output;

const internals = Module as unknown as {
  register: typeof Module.register;
  registerHooks?: (hooks: { resolve: Hook<ResolveFnOutput>; load: Hook<LoadFnOutput> }) => unknown;
  _resolveFilename: (request: string, parent?: { filename?: string }, ...rest: unknown[]) => string;
};

const { port1: fromHookThread, port2: port } = new MessageChannel();

/** Teaches this process TypeScript and path aliases, with our own hooks beneath, where they see each file as written. */
export function installLoader(setup: NodeSetup): void {
  const sources = new Sources(setup, observe);
  watchFiles((path) => sources.textOf(path));
  watchRequire();
  registerCommonJs();

  // tsx picks one of Node's two kinds of hooks. Ours must be of the same kind, and be registered just before.
  const { register, registerHooks } = internals;
  const tsxHooks = import.meta.resolve("tsx/esm");
  internals.register = ((_theirs: string, options: object) => {
    register(new URL("./hooks.js", import.meta.url), { data: { setup, port }, transferList: [port] });
    // Its CommonJS build looks for its hooks in the wrong folder.
    register(tsxHooks, options);
  }) as typeof register;
  internals.registerHooks &&= (theirs) => {
    const hooks = new ModuleHooks(setup.root, sources, observe);
    registerHooks?.({
      resolve(name, context, next) {
        try {
          return hooks.resolveOwn(name) ?? hooks.resolved(next(name, context), context.parentURL);
        } catch (error) {
          return hooks.missed(error, name, context.parentURL);
        }
      },
      load: (url, context, next) => hooks.loadOwn(url) ?? hooks.loaded(next(url, context), url),
    });
    return registerHooks?.(theirs);
  };
  registerModules();
  Object.assign(internals, { register, registerHooks });
  watchUntraceable();
}

/** Takes in what the hooks' thread has seen so far. */
export function hearHooks(): void {
  for (let next = receiveMessageOnPort(fromHookThread); next; next = receiveMessageOnPort(fromHookThread)) {
    observe(next.message);
  }
}

function watchRequire(): void {
  const resolveFilename = internals._resolveFilename;
  internals._resolveFilename = (request, parent, ...rest) => {
    try {
      const path = resolveFilename.call(Module, request, parent, ...rest);
      if (isAbsolute(path)) observe({ imports: [[parent?.filename ?? null, path]] });
      return path;
    } catch (error) {
      observe(placesOfMissing(request, parent?.filename));
      throw error;
    }
  };
  // Node resolves a request once for a whole folder. Each of the user's files must be seen to make it, and each time.
  const load = Module.prototype.require;
  Module.prototype.require = function require(this: Module, request: string) {
    const exported = load.call(this, request);
    if (this.filename && !isInPackage(this.filename) && !isTool(this.filename))
      internals._resolveFilename(request, this);
    return exported;
  } as typeof load;
}
