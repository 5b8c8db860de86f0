import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { isMap, isSeq, type YAMLMap } from "yaml";
import { type GoldenCase, type GoldenSet, labelId } from "../core/golden/case.ts";
import { UserError } from "../core/model/errors.ts";
import type { JsonObject } from "../core/model/json.ts";
import { didYouMean } from "./check.ts";
import { checkGolden } from "./golden-file.ts";
import { displayName, openYaml, parseYaml, type YamlFile, yamlText } from "./yaml-file.ts";

export interface Repin {
  /** Fields to label. Others keep their labels. */
  set?: JsonObject;
  /** Fields whose labels go. */
  unset?: string[];
  absent?: boolean;
  reason: string;
}

const header = `# The golden set. A label states what is true of the page, not what the parser returns today.
# Label a case with \`expect: { FIELD: VALUE }\` or \`absent: true\`, here or with \`sweepgate golden repin\`.
`;

/** Adds cases, as they are to be written, to the end of the file. `evalNow` is for a file that does not exist yet. */
export function appendCases(file: string, zone: string, evalNow: string, cases: object[]): void {
  const yaml = existsSync(file) ? openYaml(file) : parseYaml(`${header}evalNow: ${evalNow}\n`, displayName(file));
  const { document } = yaml;
  if (!isSeq(document.get("cases"))) document.set("cases", document.createNode([]));
  const list = document.get("cases");
  if (!isSeq(list)) return;
  if (list.items.length === 0) list.flow = false;
  for (const written of cases) list.add(inlineFields(document.createNode(written, { aliasDuplicateObjects: false })));
  const text = yamlText(yaml);
  checkGolden(parseYaml(text, yaml.name), file, zone);
  mkdirSync(dirname(file), { recursive: true });
  writeFileAtomic.sync(file, text);
}

/** Sets a label and keeps the reason beside it. Returns the case as it was and as it is. */
export function repinCase(file: string, zone: string, id: string, repin: Repin): { was: GoldenCase; is: GoldenCase } {
  const before = checkGolden(openYaml(file), file, zone);
  const index = before.cases.findIndex((golden) => golden.id === id);
  const was = before.cases[index];
  const yaml = openYaml(file);
  const node = yaml.document.getIn(["cases", index]);
  if (!was || !isMap(node)) throw unknownCase(before, id);
  const unknown = repin.unset?.find((field) => !Object.hasOwn(was.expect, field));
  if (unknown !== undefined) {
    const fields = Object.keys(was.expect).join(", ") || "no field";
    throw new UserError(`The case ${id} has no label for "${unknown}", so nothing was changed. It labels ${fields}.`);
  }

  writeLabel(yaml, node, was, repin);
  const text = yamlText(yaml);
  const after = checkGolden(parseYaml(text, yaml.name), file, zone).cases;
  const shared = before.cases.find((golden, at) => at !== index && labelId(golden) !== labelId(after[at] ?? golden));
  if (shared) {
    throw new UserError(
      `The case ${shared.id} shares this label through a YAML anchor, and would change too. Nothing was changed. ` +
        `Give it a label of its own in ${yaml.name} first.`,
    );
  }
  writeFileAtomic.sync(file, text);
  return { was, is: after[index] ?? was };
}

function writeLabel({ document }: YamlFile, node: YAMLMap, was: GoldenCase, repin: Repin): void {
  const { set = {}, unset = [], absent, reason } = repin;
  const inline = (value: unknown) => document.createNode(value, { flow: true, aliasDuplicateObjects: false });
  const replaced = Object.entries(was.expect).filter(
    ([field]) => absent || Object.hasOwn(set, field) || unset.includes(field),
  );
  if (absent) {
    node.delete("expect");
    node.set("absent", true);
  } else {
    node.delete("absent");
    if (was.absent || !isMap(node.get("expect"))) node.set("expect", inline(was.expect));
    for (const field of unset) node.deleteIn(["expect", field]);
    for (const [field, value] of Object.entries(set)) {
      // Setting a plain value keeps the comment on its line.
      node.setIn(["expect", field], typeof value === "object" && value !== null ? inline(value) : value);
    }
    if ((node.get("expect") as YAMLMap).items.length === 0) node.delete("expect");
  }
  // Once its user has stated every part of a label, it is no longer a model's.
  if (replaced.length === Object.keys(was.expect).length) node.delete("labelledBy");

  const former = was.absent ? { absent: true } : replaced.length > 0 ? Object.fromEntries(replaced) : undefined;
  if (!isSeq(node.get("repins"))) node.set("repins", document.createNode(was.repins));
  node.addIn(["repins"], inlineFields(document.createNode({ reason, was: former })));
}

function inlineFields<T>(node: T): T {
  for (const { value } of isMap(node) ? node.items : []) if (isMap(value)) value.flow = true;
  return node;
}

function unknownCase({ file, cases }: GoldenSet, id: string): UserError {
  const ids = cases.map((golden) => golden.id);
  const wayOut = didYouMean(id, ids) ?? "Take an id from that file.";
  return new UserError(`There is no case ${id} in ${displayName(file)}. ${wayOut}`);
}
