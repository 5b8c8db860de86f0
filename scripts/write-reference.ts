// Writes all that is made from the code: the JSON Schemas, and the reference to the files and the commands.
import { writeFileSync } from "node:fs";
import { generatedFiles } from "./reference/all.ts";

for (const [path, text] of Object.entries(await generatedFiles()))
  writeFileSync(new URL(`../${path}`, import.meta.url), text);
