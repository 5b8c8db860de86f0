import { existsSync } from "node:fs";
import writeFileAtomic from "write-file-atomic";
import { Document, isSeq, type Node, visit } from "yaml";
import { formatShift } from "../core/compare/shift.ts";
import type { Intent, Matcher } from "../core/intents/intent.ts";
import { UserError } from "../core/model/errors.ts";
import { isObject } from "../core/model/json.ts";
import { formatInstant } from "../core/model/time.ts";
import { visible } from "../core/text/words.ts";
import { displayName, openYaml, parseYaml, yamlText } from "./yaml-file.ts";

/** The intents as a user would write them, ready to paste. */
export function intentsYaml(intents: readonly Intent[]): string {
  const document = new Document();
  document.set(
    "intents",
    intents.map((intent) => nodeOf(document, intent)),
  );
  return document.toString({ lineWidth: 0 });
}

/** Adds intents to a file, which need not exist. Its comments and line endings stay. */
export async function appendIntents(path: string, intents: readonly Intent[]): Promise<void> {
  const file = existsSync(path) ? openYaml(path) : parseYaml("", displayName(path));
  const { document } = file;
  const present = document.get("intents", true) as Node | undefined;
  const list = isSeq(present) ? present : document.createNode([]);
  if (list !== present) {
    list.commentBefore = [present?.commentBefore, present?.comment].filter(Boolean).join("\n") || undefined;
    if (!document.has("intents") && !document.toJS()) document.contents = document.createNode({});
    document.set("intents", list);
  }
  list.flow = false;
  for (const intent of intents) list.add(nodeOf(document, intent) as never);
  await writeFileAtomic(path, yamlText(file)).catch((error) => {
    throw new UserError(`${file.name} cannot be written (${error.code}). Name another file with --intents.`);
  });
}

function nodeOf(document: Document, intent: Intent): Node {
  const { id, reason, sources, where, kind, fields, nested, from, to, by, shape, count, asOf } = intent;
  const node = document.createNode(
    {
      id,
      reason,
      sources,
      where: where && Object.fromEntries(Object.entries(where).map(([field, matcher]) => [field, written(matcher)])),
      kind: kind === "changed" ? undefined : kind,
      field: fields?.length === 1 ? fields[0] : fields,
      nested,
      from: from && written(from),
      to: to && written(to),
      by: by && ("amount" in by ? by.amount : formatShift(by)),
      shape,
      count: count.min === count.max ? count.max : count,
      asOf: asOf === undefined ? undefined : formatInstant(asOf),
    },
    { aliasDuplicateObjects: false },
  );
  visit(node, {
    Collection: (_, collection) => {
      collection.flow = collection !== node;
    },
    // Quotes let escapes show what would be invisible.
    Scalar: (_, scalar) => {
      if (typeof scalar.value === "string" && visible(scalar.value) !== scalar.value) scalar.type = "QUOTE_DOUBLE";
    },
  });
  return node;
}

function written(matcher: Matcher): unknown {
  return "equals" in matcher && !isObject(matcher.equals) ? matcher.equals : matcher;
}
