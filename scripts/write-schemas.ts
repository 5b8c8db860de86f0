import { mkdirSync, writeFileSync } from "node:fs";
import { allSchemas } from "./schemas/all.ts";

const folder = new URL("../schemas/", import.meta.url);
mkdirSync(folder, { recursive: true });
for (const [name, text] of Object.entries(allSchemas())) writeFileSync(new URL(name, folder), text);
