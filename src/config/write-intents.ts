import { Document, type Node, visit } from "yaml";
import { formatShift } from "../core/compare/shift.ts";
import type { Intent, Matcher } from "../core/intents/intent.ts";
import { isObject } from "../core/model/json.ts";
import { formatInstant } from "../core/model/time.ts";
import { yamlText } from "./yaml-file.ts";

/** Intents that release 0.1.0 kept in the store, as a user would write them. */
export function intentsYaml(intents: readonly Intent[]): string {
  const document = new Document();
  document.set(
    "intents",
    intents.map((intent) => nodeOf(document, intent)),
  );
  return yamlText({ document, text: "" });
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
  });
  return node;
}

function written(matcher: Matcher): unknown {
  return "equals" in matcher && !isObject(matcher.equals) ? matcher.equals : matcher;
}
