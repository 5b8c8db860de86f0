import { packageFile } from "../system/package.ts";

/** The files of `child` run in other processes, so they are always the built ones. */
export function childFile(name: string): string {
  return packageFile(`dist/probe/child/${name}`);
}
