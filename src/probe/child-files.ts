import { fileURLToPath } from "node:url";

/** The files of `child` run in other processes, so they are always the built ones. */
export function childFile(name: string): string {
  return fileURLToPath(new URL(`../../dist/probe/child/${name}`, import.meta.url));
}
