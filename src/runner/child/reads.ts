import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import workerThreads from "node:worker_threads";
import { isTool, stackOf, userStack } from "./callers.ts";
import { observe } from "./observations.ts";

type Functions = Record<string, ((...values: unknown[]) => unknown) | undefined>;

const fileReaders = ["readFile", "open", "openAsBlob", "createReadStream", "copyFile", "readlink"];
const lookups = ["exists", "access", "stat", "lstat", "realpath"];
const listers = ["readdir", "opendir"];
// Taken before it is watched.
const { readdirSync } = fs;

/**
 * Notes the files that user code reads or looks for, since its outcomes hold only while they stay the same.
 * When it is a module loader that reads, `sourceOf` may give it another text.
 */
export function watchFiles(sourceOf: (path: string) => string | undefined): void {
  const watch = (owner: object, name: string, defaultPath?: string) => {
    const real = (owner as Functions)[name];
    if (!real) return;
    const isLister = listers.includes(name.replace(/Sync$/, ""));
    function apply(target: NonNullable<typeof real>, self: unknown, values: unknown[]): unknown {
      const [given = defaultPath, options] = values;
      const path = pathOf(given);
      const isWrite = name.startsWith("open") && typeof options === "string" && /^[wa]/.test(options);
      if (path && !isWrite && userStack(apply, 3)) {
        observe({ files: isLister ? foldersListed(path, options).map((folder) => `${folder}/`) : [path] });
      } else if (path && name === "readFileSync") {
        const source = sourceOf(path);
        if (source !== undefined) return options ? source : Buffer.from(source);
      }
      return Reflect.apply(target, self, values);
    }
    (owner as Functions)[name] = new Proxy(real, { apply });
  };
  for (const name of [...fileReaders, ...lookups, ...listers]) {
    watch(fs, name);
    watch(fs, `${name}Sync`);
    watch(fs.promises, name);
  }
  watch(process, "loadEnvFile", ".env");
  syncBuiltinESMExports();
}

/** Notes when user code starts something that reads files where we cannot see it. */
export function watchUntraceable(): void {
  const watch = (owner: object, name: string, incomplete: string) => {
    if (!(name in owner)) return;
    function note(trap: (...values: never[]) => unknown): void {
      // `promisify(exec)` arrives here from within Node, so we look past Node's own frames.
      const caller = callerIn(stackOf(trap, 8));
      if (caller === null || !isTool(caller)) observe({ incomplete });
    }
    function apply(target: NonNullable<Functions[string]>, self: unknown, values: unknown[]): unknown {
      note(apply);
      return Reflect.apply(target, self, values);
    }
    function construct(target: NonNullable<Functions[string]>, values: unknown[], subclass: NewableFunction): object {
      note(construct);
      return Reflect.construct(target, values, subclass);
    }
    (owner as Functions)[name] = new Proxy((owner as Functions)[name] as never, { apply, construct });
  };
  for (const name of ["spawnSync", "execSync", "execFileSync", "spawn", "exec", "execFile", "fork"]) {
    watch(childProcess, name, "a subprocess");
  }
  watch(workerThreads, "Worker", "a worker thread");
  for (const owner of [fs, fs.promises]) for (const name of ["glob", "globSync"]) watch(owner, name, "fs.glob");
  // Every built-in module reaches a build through this, also by `import` and `require`.
  const { getBuiltinModule } = process;
  process.getBuiltinModule = (name: string) => {
    if (name === "node:sqlite") observe({ incomplete: name });
    return getBuiltinModule(name);
  };
  syncBuiltinESMExports();
}

function callerIn(stack: NodeJS.CallSite[]): string | null {
  const file = stack.map((frame) => frame.getFileName()).find((name) => name && !name.startsWith("node:"));
  return file?.startsWith("file:") ? fileURLToPath(file) : (file?.replace(/\?.*/, "") ?? null);
}

function foldersListed(folder: string, options: unknown): string[] {
  if (!Object(options).recursive) return [folder];
  try {
    const inner = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    return [folder, ...inner.flatMap(({ name }) => foldersListed(join(folder, name), options))];
  } catch {
    // The user's own call is about to fail in the same way.
    return [folder];
  }
}

function pathOf(value: unknown): string | undefined {
  if (value instanceof URL) return value.protocol === "file:" ? fileURLToPath(value) : undefined;
  return typeof value === "string" || Buffer.isBuffer(value) ? resolve(value.toString()) : undefined;
}
