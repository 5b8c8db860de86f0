import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import { clip, visible } from "../core/text/words.ts";

export type Path = PropertyKey[];

export interface ConfigProblem {
  path: Path;
  message: string;
}

type Container = Record<PropertyKey, unknown>;
type Spelling = (path: Path) => string | undefined;

const typeWords: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping of keys to values",
  record: "a mapping of keys to values",
};

/** Checks what a user wrote. `spelling` gives a value as it was typed, where that is known. */
export function check<T>(
  schema: z.ZodType<T>,
  value: unknown,
  spelling?: Spelling,
): { value?: T; faults: ConfigProblem[] } {
  let result = schema.safeParse(value, { error: describe });
  while (result.error?.issues.filter((issue) => retype(value, issue, spelling)).length) {
    result = schema.safeParse(value, { error: describe });
  }
  return result.success ? { value: result.data, faults: [] } : { faults: result.error.issues.flatMap(faultsOf) };
}

/** A mapping with fixed keys. Any other key is a fault that names the nearest valid one. */
export function mapping<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => `is not a known key. ${suggest(key, Object.keys(shape))}`).join("\n")
        : undefined,
  });
}

export function suggest(word: string, valid: string[]): string {
  return didYouMean(word, valid) ?? `Use one of: ${valid.join(", ")}.`;
}

/** Undefined where no valid word is near. */
export function didYouMean(word: string, valid: string[]): string | undefined {
  if (valid.length === 0) return undefined;
  const lowered = valid.map((name) => name.toLowerCase());
  const nearest = closest(word.toLowerCase(), lowered);
  return distance(word.toLowerCase(), nearest) <= 2 ? `Did you mean "${valid[lowered.indexOf(nearest)]}"?` : undefined;
}

export function shown(value: unknown): string {
  return visible(clip(JSON.stringify(value) ?? String(value), 60));
}

export function pathName(path: Path): string {
  return visible(z.core.toDotPath(path));
}

/**
 * YAML guesses types: `1.10` is a number, `yes` is text, and a key with nothing after it is null.
 * Where the schema wants another type and the meaning is plain, this mends the value in place and says so.
 */
function retype(root: unknown, issue: z.core.$ZodIssue, spelling?: Spelling): boolean {
  const key = issue.path.at(-1);
  const parent = issue.path.slice(0, -1).reduce((node, step) => (node as Container | undefined)?.[step], root);
  if (issue.code !== "invalid_type" || key === undefined || typeof parent !== "object" || !parent) return false;
  const container = parent as Container;
  const value = container[key];
  if (value === null && !Array.isArray(parent)) return delete container[key];
  const mended = asType(issue.expected, value, spelling?.(issue.path));
  if (mended !== undefined) container[key] = mended;
  return mended !== undefined;
}

function asType(expected: string, value: unknown, typed: string | undefined): unknown {
  if (typeof value === "number" || typeof value === "boolean") {
    return expected === "string" ? (typed ?? String(value)) : undefined;
  }
  if (typeof value !== "string") return undefined;
  if (expected === "number" && /^\d+(\.\d+)?$/.test(value)) return Number(value);
  if (expected === "boolean" && /^(true|yes|on|false|no|off)$/i.test(value)) return /^(true|yes|on)$/i.test(value);
  return undefined;
}

function describe(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required.";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${typeWords[issue.expected] ?? issue.expected}, not ${shown(issue.input)}.`;
    case "invalid_value":
      return `cannot be ${shown(issue.input)}. ${suggest(String(issue.input), issue.values.map(String))}`;
    case "too_small":
      return issue.origin === "number" ? `must be at least ${issue.minimum}.` : "must not be empty.";
    case "too_big":
      return `must be at most ${issue.maximum}${issue.origin === "string" ? " characters" : ""}.`;
    default:
      return undefined;
  }
}

function faultsOf(issue: z.core.$ZodIssue): ConfigProblem[] {
  const fault = (path: Path, message?: string) => ({ path, message: `${pathName(path) || "The file"} ${message}` });
  if (issue.code !== "unrecognized_keys") return [fault(issue.path, issue.message)];
  const messages = issue.message.split("\n");
  return issue.keys.map((key, index) => fault([...issue.path, key], messages[index]));
}
