import { z } from "zod";
import { check } from "../../src/config/check.ts";

type Schema = z.core.JSONSchema.JSONSchema;

/** Values of the types that a shorthand may have: `key: id` for a list, `count: 54` or `render: true` for a mapping. */
const shorthands = { string: ["id", "1"], number: [1], boolean: [true, false], array: [[1]], object: [{ a: 1 }] };
const variable = "\\$\\{\\w+\\}";

/**
 * The JSON Schema of a file as users may write it. zod describes only the tidy form, so this adds the others that
 * src/config accepts. It checks keys and types: what a value means, as of a zone or a selector, is left to the product.
 */
export function jsonSchemaOf(schema: z.ZodType): Schema {
  return loosened(z.toJSONSchema(schema, { io: "input", target: "draft-7", override: noteShorthands }));
}

/** What a `z.preprocess` takes cannot be read from it, so each is tried with a value of every type. */
function noteShorthands({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodTypes; jsonSchema: Schema }): void {
  const { def } = zodSchema._zod;
  if (def.type !== "pipe" || def.in._zod.def.type !== "transform" || jsonSchema.enum) return;
  const accepts = (value: unknown) =>
    check(z.object({ value: zodSchema }), { value: structuredClone(value) }).faults.length === 0;
  const types = Object.entries(shorthands).filter(([type, values]) => type !== jsonSchema.type && values.some(accepts));
  jsonSchema.shorthands = [
    ...new Set([...((jsonSchema.shorthands as string[]) ?? []), ...types.map(([type]) => type)]),
  ];
}

function loosened({ shorthands = [], description, default: usual, ...tidy }: Schema): Schema {
  const others = (shorthands as string[]).map((type) => ({ type }) as Schema);
  const all = [...spellings(withLooseParts(tidy)), ...others];
  return { description, default: usual, ...(all.length === 1 ? all[0] : { anyOf: all }) };
}

function withLooseParts(schema: Schema): Schema {
  const { properties, required = [], items, additionalProperties: rest, anyOf } = schema;
  const isSchema = (part: unknown): part is Schema => typeof part === "object" && !Array.isArray(part);
  // A key with nothing after it is null in YAML, and counts as left out.
  const property = ([name, part]: [string, unknown]) => {
    const loose = loosened(part as Schema);
    return [name, required.includes(name) ? loose : orNull(loose)];
  };
  return {
    ...schema,
    ...(properties && { properties: Object.fromEntries(Object.entries(properties).map(property)) }),
    ...(isSchema(items) && { items: loosened(items) }),
    ...(isSchema(rest) && { additionalProperties: orNull(loosened(rest)) }),
    ...(anyOf && { anyOf: anyOf.map(loosened) }),
  };
}

/** YAML guesses types, and `check` mends the guess where the meaning is plain. */
function spellings(schema: Schema): Schema[] {
  const orText = (pattern: string): Schema[] => [schema, { type: "string", pattern: `^(${pattern})$|${variable}` }];
  if (schema.enum) return orText(schema.enum.map((word) => inAnyCase(String(word))).join("|"));
  if (schema.type === "boolean") return orText(inAnyCase("true|yes|on|false|no|off"));
  if (schema.type === "number" || schema.type === "integer") return orText("\\d+(\\.\\d+)?");
  if (schema.type !== "string") return [schema];
  // zod's patterns lose their flags here, and the lengths are those of the trimmed text.
  return [{ type: ["string", "number", "boolean"] } as unknown as Schema];
}

function orNull({ description, default: usual, ...schema }: Schema): Schema {
  return { description, default: usual, anyOf: [...(schema.anyOf ?? [schema]), { type: "null" }] };
}

function inAnyCase(words: string): string {
  return words.replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
}
