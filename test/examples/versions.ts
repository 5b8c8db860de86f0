import { symlinkSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { versions, writeVersion } from "../../examples/kpop-shops/simulator/index.mjs";
import { Folder } from "../support/folder.ts";

/** `parseListing` of each version of the example's parser, by version. */
export async function loadVersions() {
  const folder = new Folder();
  symlinkSync(fileURLToPath(new URL("../../node_modules", import.meta.url)), folder.at("node_modules"));
  const parsers = {};
  for (const version of versions) {
    writeVersion(folder.at(version), version);
    parsers[version] = (await import(folder.at(`${version}/src/parse.ts`))).parseListing;
  }
  return parsers;
}
