import writeFileAtomic from "write-file-atomic";
import { isSeq } from "yaml";
import type { NotSwept } from "../core/proof/not-swept.ts";
import { openYaml, yamlText } from "./yaml-file.ts";

/** Adds entries to a config's `parser.notSwept`, and keeps its comments and line endings. */
export function addNotSwept(path: string, entries: readonly NotSwept[]): void {
  const file = openYaml(path);
  const { document } = file;
  const written = document.getIn(["parser", "notSwept"], true);
  // One entry may stand without its list.
  const list = isSeq(written) ? written : document.createNode(document.getIn(["parser", "notSwept"]) ? [written] : []);
  for (const entry of entries)
    list.add(document.createNode(entry.function === undefined ? entry.file : entry, { flow: true }));
  document.setIn(["parser", "notSwept"], list);
  writeFileAtomic.sync(path, yamlText(file));
}
