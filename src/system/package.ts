import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** A file of Sweepgate's own package. This module lies two folders deep in it, as source and once it is bundled. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const { version, description }: { version: string; description: string } = JSON.parse(
  readFileSync(packageFile("package.json"), "utf8"),
);
