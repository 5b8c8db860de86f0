import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { cacheFolder } from "../builds/cache.ts";
import { idOf } from "../core/model/hash.ts";

// A daemon that follows a repository has no config in its folder. So the cache notes which store it serves from there.

export function noteStoreOfThisFolder(store: string): void {
  mkdirSync(dirname(notePath()), { recursive: true, mode: 0o700 });
  writeFileSync(notePath(), store);
}

export function storeOfThisFolder(): string {
  return existsSync(notePath()) ? readFileSync(notePath(), "utf8") : resolve("snapshots");
}

function notePath(): string {
  return join(cacheFolder({ environment: process.env }), "servers", idOf(process.cwd()).slice(0, 24));
}
