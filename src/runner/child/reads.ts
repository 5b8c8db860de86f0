import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { userStack } from "./callers.ts";
import { observe } from "./observations.ts";

type Functions = Record<string, ((...values: unknown[]) => unknown) | undefined>;

const readers = ["readFile", "open", "createReadStream", "exists", "access", "stat", "lstat", "readdir", "opendir"];
/** We set these ourselves, whatever the machine says. */
const pinnedVariables = ["TZ", "LC_ALL"];

/**
 * Notes the files that user code reads or looks for, since its outcomes hold only while they stay the same.
 * When it is a module loader that reads, `sourceOf` may give it another text.
 */
export function watchFiles(sourceOf: (path: string) => string | undefined): void {
  const seen = new Set<string>();
  const watch = (owner: Functions, name: string) => {
    const real = owner[name];
    if (!real) return;
    function apply(target: NonNullable<typeof real>, self: unknown, values: unknown[]): unknown {
      const path = pathOf(values[0]);
      const isWrite = name.startsWith("open") && /^[wa]/.test(`${values[1]}`);
      if (path && !isWrite && userStack(apply, 3)) {
        const input = name.includes("dir") ? `${path}/` : path;
        if (!seen.has(input)) observe({ files: [input] });
        seen.add(input);
      } else if (path && name === "readFileSync") {
        const source = sourceOf(path);
        if (source !== undefined) return values[1] ? source : Buffer.from(source);
      }
      return Reflect.apply(target, self, values);
    }
    owner[name] = new Proxy(real, { apply });
  };
  for (const name of readers) {
    watch(fs as unknown as Functions, name);
    watch(fs as unknown as Functions, `${name}Sync`);
    watch(fs.promises as unknown as Functions, name);
  }
  syncBuiltinESMExports();
}

export function watchVariables(): void {
  const seen = new Set(pinnedVariables);
  const note = (name: string | symbol, trap: (...values: never[]) => unknown) => {
    if (typeof name !== "string" || seen.has(name) || !userStack(trap, 3)) return;
    seen.add(name);
    observe({ variables: [name] });
  };
  function get(real: NodeJS.ProcessEnv, name: string | symbol): unknown {
    note(name, get);
    return Reflect.get(real, name);
  }
  function has(real: NodeJS.ProcessEnv, name: string | symbol): boolean {
    note(name, has);
    return Reflect.has(real, name);
  }
  process.env = new Proxy(process.env, { get, has, set: (real, name, value) => Reflect.set(real, name, value) });
}

function pathOf(value: unknown): string | undefined {
  if (value instanceof URL) return value.protocol === "file:" ? fileURLToPath(value) : undefined;
  return typeof value === "string" || Buffer.isBuffer(value) ? resolve(value.toString()) : undefined;
}
