import { isMap, isScalar, isSeq } from "yaml";
import { z } from "zod";
import { shapes } from "../core/compare/shape.ts";
import type { Intent, Intents, Matcher, Shift } from "../core/intents/intent.ts";
import { changeKinds } from "../core/model/change.ts";
import { messageOf, UserError } from "../core/model/errors.ts";
import { isObject, type Json } from "../core/model/json.ts";
import { parseDuration } from "../core/model/time.ts";
import { compilePattern } from "../core/text/pattern.ts";
import { approvalSchema } from "./approvals.ts";
import { check, didYouMean, mapping, shown } from "./check.ts";
import { choice, instant, listOf, name, parsed, text, uniqueBy } from "./values.ts";
import { checkYaml, openYaml, yamlValue } from "./yaml-file.ts";

const longestPattern = 1000;
const matcherWords = ["equals", "matches", "oneOf", "absent", "was"];

/** A plain value, or a mapping of one matcher word. Throws the words for what is wrong. */
function toMatcher(value: Json, allowWas: boolean): Matcher {
  const [entry, other] = isObject(value) ? Object.entries(value) : [];
  if (!entry || other) return { equals: value };
  const [word, operand] = entry;
  if (word === "equals") return { equals: operand };
  if (word === "matches") return { matches: checkedPattern(operand) };
  if (word === "oneOf" && Array.isArray(operand) && operand.length > 0) return { oneOf: operand };
  if (word === "absent" && typeof operand === "boolean") return { absent: operand };
  if (word === "was" && typeof operand === "string" && allowWas) return { was: operand };
  if (matcherWords.includes(word)) {
    throw new Error("must be a value, {matches: PATTERN}, {oneOf: [A, B]}, {absent: true} or, in `to`, {was: FIELD}.");
  }
  const advice = didYouMean(word, matcherWords);
  if (word.length < 4 || !advice) return { equals: value };
  throw new Error(`has no matcher "${word}". ${advice} To mean this very mapping, put it under "equals".`);
}

function checkedPattern(operand: Json): string {
  const pattern = typeof operand === "number" ? String(operand) : operand;
  if (typeof pattern !== "string" || pattern === "" || pattern.length > longestPattern) {
    throw new Error(`needs a pattern in quotes, of 1 to ${longestPattern} characters.`);
  }
  try {
    compilePattern(pattern);
    return pattern;
  } catch (error) {
    throw new Error(`has a bad pattern (${messageOf(error)}). Patterns are RE2: no lookaround or backreference.`);
  }
}

function matcher(allowWas = false) {
  return z.json().transform((value, context) => {
    try {
      return toMatcher(value, allowWas);
    } catch (error) {
      context.addIssue({ code: "custom", message: messageOf(error) });
      return z.NEVER;
    }
  });
}

const shift = parsed((input): Shift | undefined => {
  const ms = parseDuration(input);
  if (ms !== undefined) return { ms };
  return input !== "" && Number.isFinite(Number(input)) ? { amount: Number(input) } : undefined;
}, "Give a number, or a duration such as +1h");

/** Not trimmed: a name that was scraped may end in a space. */
const fieldName = z.string().min(1);

const bound = z.number().int().min(0);
const count = z.preprocess(
  (value) => {
    const exact = typeof value === "string" && /^\d+(,\d{3})*$/.test(value) ? Number(value.replaceAll(",", "")) : value;
    return typeof exact === "number" ? { min: exact, max: exact } : exact;
  },
  mapping({ min: bound.optional(), max: bound.optional() })
    .transform(({ max, min = Math.min(1, max ?? 1) }) => ({ min, max }))
    .refine(({ min, max = min }) => min <= max, "has a min above its max."),
);

function intentSchema(zone: string) {
  return mapping({
    id: name,
    reason: text,
    sources: listOf(text, 1).optional(),
    where: z.record(z.string(), matcher()).optional(),
    kind: choice(changeKinds).default("changed"),
    field: listOf(fieldName, 1).optional(),
    nested: z.boolean().optional(),
    from: matcher().optional(),
    to: matcher(true).optional(),
    by: shift.optional(),
    shape: choice(shapes).optional(),
    count: count.prefault({}),
    asOf: instant(zone).optional(),
  })
    .transform(({ field, ...rest }): Intent => ({ ...rest, fields: field }))
    .superRefine((intent, context) => {
      for (const problem of problemsWith(intent)) {
        context.addIssue({ code: "custom", message: `(${shown(intent.id)}) ${problem}` });
      }
    });
}

/** No blank cheques, and no conditions that no change of the intent's kind could meet. */
function problemsWith({ kind, fields, from, to, by, shape, where = {}, count, sources }: Intent): string[] {
  const isOfSource = ["sourceAdded", "sourceRemoved", "redesigned", "request", "layout"].includes(kind);
  const isBounded =
    from || to || by || Object.keys(where).length > 0 || count.max !== undefined || (isOfSource && sources);
  return [
    kind === "changed" && !fields && "needs a `field`, or another `kind`.",
    kind !== "changed" && (fields || by || shape) && `is of kind ${kind}, which takes no field, by or shape.`,
    kind !== "reordered" && !isBounded && "would cover anything. Give it from, to, by, where or an upper count.",
  ].filter((problem) => typeof problem === "string");
}

export function intentsSchema(zone: string) {
  const path = text.transform((file) => file.replaceAll("\\", "/").replace(/^\.\//, ""));
  return mapping({
    intents: uniqueBy("id", intentSchema(zone)).default([]),
    approvals: z.array(approvalSchema).default([]),
    unexercised: z.array(mapping({ file: path, function: text.optional(), reason: text })).default([]),
  });
}

export interface IntentsFile {
  path: string;
  /** What messages call it. */
  name?: string;
}

export function readIntents(files: readonly IntentsFile[], zone: string): Intents {
  const all: Intents = { intents: [], approvals: [], unexercised: [] };
  const homes = new Map<string, string>();
  for (const file of files.map(({ path, name }) => openYaml(path, name))) {
    const { intents, approvals, unexercised } = checkYaml(file, intentsSchema(zone));
    for (const { id } of intents) {
      if (homes.has(id)) throw new UserError(`The intent "${id}" is in ${homes.get(id)} and ${file.name}. Rename one.`);
      homes.set(id, file.name);
    }
    all.intents.push(...intents);
    all.approvals.push(...approvals);
    all.unexercised.push(...unexercised);
  }
  return all;
}

/** What a baseline holds, whatever is wrong with its files: it is history, and no one can mend it. */
export function readSpent(paths: readonly string[]): { ids: string[] } & Omit<Intents, "intents"> {
  const files = paths.flatMap((path) => {
    try {
      const file = openYaml(path);
      return { document: file.document, value: Object(yamlValue(file)) };
    } catch (error) {
      if (error instanceof UserError) return [];
      throw error;
    }
  });
  const { approvals, unexercised } = intentsSchema("UTC").shape;
  return {
    ids: files.flatMap(({ document }) => [...idsIn(document.get("intents")), ...idsIn(document.get("approvals"))]),
    approvals: files.flatMap(({ value }) => check(approvals, value.approvals).value ?? []),
    unexercised: files.flatMap(({ value }) => check(unexercised, value.unexercised).value ?? []),
  };
}

/** As they were typed, which is how the candidate's `001` is read. */
function idsIn(list: unknown): string[] {
  const ids = isSeq(list) ? list.items.map((item) => isMap(item) && item.get("id", true)) : [];
  return ids.flatMap((id) => (isScalar(id) ? String(id.source).trim() : []));
}
