import { allSchemas } from "../schemas/all.ts";
import { commandsReference } from "./commands.ts";
import { filesReference } from "./files.ts";

/** The text of each, by its path in the repository. */
export async function generatedFiles(): Promise<Record<string, string>> {
  return {
    ...Object.fromEntries(Object.entries(allSchemas()).map(([name, text]) => [`schemas/${name}`, text])),
    "docs/reference/files.md": filesReference(),
    "docs/reference/commands.md": await commandsReference(),
  };
}
