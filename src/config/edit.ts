import writeFileAtomic from "write-file-atomic";
import { isMap, isSeq } from "yaml";
import { UserError } from "../core/model/errors.ts";
import type { NotSwept } from "../core/proof/not-swept.ts";
import { openYaml, yamlText } from "./yaml-file.ts";

/** A program's source as `init` writes it. */
export interface WrittenProgram {
  id: string;
  run: string;
  hosts: string[];
  env?: Record<string, string>;
  stopWhenIdle?: string;
}

/** Adds the source to a config, or updates the one of that id. Comments and line endings stay. */
export function writeProgram(path: string, { id, ...keys }: WrittenProgram): void {
  const file = openYaml(path);
  const { document } = file;
  if (typeof document.get("sources") === "string")
    throw new UserError(
      `The sources of ${file.name} come from a module. Add { id, run, hosts } to its list, and run \`sweepgate capture\`.`,
    );
  const written = document.get("sources", true);
  const list = isSeq(written) ? written : document.createNode([] as unknown[]);
  const found = list.items.find((item) => isMap(item) && item.get("id") === id);
  if (isMap(found) && !found.has("run"))
    throw new UserError(`${file.name} has a source ${id} that is no program. Name another with --source.`);
  const source = isMap(found) ? found : document.createNode({ id } as Record<string, unknown>);
  for (const [key, value] of Object.entries(keys))
    if (value !== undefined) source.set(key, document.createNode(value, { flow: true }));
  if (!found) list.add(source);
  document.set("sources", list);
  writeFileAtomic.sync(path, yamlText(file));
}

export function writeKey(path: string, key: string[]): void {
  const file = openYaml(path);
  if (!isMap(file.document.get("parser"))) file.document.set("parser", file.document.createNode({}));
  file.document.setIn(["parser", "key"], file.document.createNode(key, { flow: true }));
  writeFileAtomic.sync(path, yamlText(file));
}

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
