import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { userStack } from "./callers.ts";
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
  const seen = new Set<string>();
  const note = (input: string) => {
    if (!seen.has(input)) observe({ files: [input] });
    seen.add(input);
  };
  const watch = (owner: object, name: string, defaultPath?: string) => {
    const real = (owner as Functions)[name];
    if (!real) return;
    const isLister = listers.includes(name.replace(/Sync$/, ""));
    function apply(target: NonNullable<typeof real>, self: unknown, values: unknown[]): unknown {
      const [given = defaultPath, options] = values;
      const path = pathOf(given);
      const isWrite = name.startsWith("open") && typeof options === "string" && /^[wa]/.test(options);
      if (path && !isWrite && userStack(apply, 3)) {
        if (isLister) for (const folder of foldersListed(path, options)) note(`${folder}/`);
        else note(path);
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
