import { Ajv2020, type ErrorObject } from "ajv/dist/2020.js";
import formats, { type FormatName } from "ajv-formats";
import type { DriftRules } from "../core/drift/signs.ts";
import { messageOf } from "../core/model/errors.ts";
import type { Json, JsonObject } from "../core/model/json.ts";
import { withFloats } from "../core/model/numbers.ts";
import { compilePattern } from "../core/text/pattern.ts";
import { type ConfigProblem, didYouMean, type Path, pathName, shown, suggest } from "./check.ts";

const knownFormats: FormatName[] = ["date", "time", "date-time", "duration", "uri", "uri-reference", "email", "uuid"];

/** The keywords whose value is a mapping of names to schemas, and those whose value is a schema or a list of them. */
const ofNames = /^(properties|patternProperties|dependentSchemas|\$defs|definitions)$/;
const ofSchemas =
  /^(items|prefixItems|contains|not|if|then|else|(all|any|one)Of|propertyNames|additionalProperties|unevaluated\w+)$/;

/** Where a record breaks any of the schemas, and how. */
export function compileExpect(schemas: JsonObject[]): NonNullable<DriftRules["breaches"]> {
  const validators = schemas.map((schema) => newAjv().compile(mended(schema)));
  return (record) => {
    const value = withFloats(record);
    return validators.flatMap((validate) => (validate(value) ? [] : (validate.errors ?? []).map(breachOf)));
  };
}

/** All that is wrong with the schema at `path` of the config. A misspelt keyword would otherwise check nothing. */
export function expectFaults(written: JsonObject, path: Path): ConfigProblem[] {
  const ajv = newAjv();
  const schema = mended(written);
  const fault = (inner: Path, words: string) => ({
    path: [...path, ...inner],
    message: `${pathName([...path, ...inner])} ${words}`,
  });
  ajv.validateSchema(schema);
  // Of the complaints about one place, the first is the plainest.
  const malformed = (ajv.errors ?? [])
    .filter((error, _, all) => all.find(({ instancePath }) => instancePath === error.instancePath) === error)
    .map((error) => fault(stepsOf(error.instancePath), `${wordsOf(error)}.`));
  const misspelt = subschemasOf(schema).flatMap(([inner, part]) =>
    Object.entries(part).flatMap(([keyword, value]) => {
      const words = keywordFault(keyword, value, Object.keys(ajv.RULES.keywords));
      return words ? fault([...inner, keyword], words) : [];
    }),
  );
  if (malformed.length + misspelt.length > 0) return [...malformed, ...misspelt];
  try {
    ajv.compile(schema);
    return [];
  } catch (error) {
    return [fault([], `is not a usable JSON Schema: ${messageOf(error)}.`)];
  }
}

function newAjv(): Ajv2020 {
  const regExp = (pattern: string) => {
    const compiled = compilePattern(pattern);
    return { test: (text: string) => compiled.test(text), toString: () => pattern };
  };
  const ajv = new Ajv2020({
    allErrors: true,
    ownProperties: true,
    strictTypes: false,
    strictTuples: false,
    code: { regExp: Object.assign(regExp, { code: "re2" }) },
  });
  // With this keyword a check would give a promise, and every record would pass.
  return formats.default(ajv, knownFormats).removeKeyword("$async") as Ajv2020;
}

/** Every draft is read as 2020-12. In YAML, the null of `type: [number, null]` is no text. */
function mended({ $schema: _, ...written }: JsonObject): JsonObject {
  const schema = structuredClone(written);
  for (const [, part] of subschemasOf(schema)) {
    if (Array.isArray(part.type)) part.type = part.type.map((type) => type ?? "null");
  }
  return schema;
}

function subschemasOf(schema: Json, path: Path = []): [Path, JsonObject][] {
  if (Array.isArray(schema)) return schema.flatMap((each, index) => subschemasOf(each, [...path, index]));
  if (typeof schema !== "object" || schema === null) return [];
  const inner = Object.entries(schema).flatMap(([keyword, value]) => {
    if (ofSchemas.test(keyword)) return subschemasOf(value, [...path, keyword]);
    if (!ofNames.test(keyword)) return [];
    return Object.entries(value ?? {}).flatMap(([name, each]) => subschemasOf(each, [...path, keyword, name]));
  });
  return [[path, schema], ...inner];
}

function keywordFault(keyword: string, value: Json, keywords: string[]): string | undefined {
  if (!keywords.includes(keyword)) {
    const hint = didYouMean(keyword, keywords) ?? "A record's fields go under `properties`.";
    return `is not a keyword of JSON Schema. ${hint}`;
  }
  if (keyword === "format" && !knownFormats.includes(value as FormatName)) {
    return `cannot be ${shown(value)}. ${suggest(String(value), knownFormats)}`;
  }
  try {
    if (keyword === "pattern") compilePattern(String(value));
    return undefined;
  } catch (error) {
    return `is not a pattern that RE2 can read: ${messageOf(error)}.`;
  }
}

function breachOf(error: ErrorObject): { field: string; message: string } {
  const { missingProperty: missing, additionalProperty: extra } = error.params;
  const steps = [...stepsOf(error.instancePath), ...[missing ?? extra ?? []].flat()];
  const field = steps.map((step) => (typeof step === "number" ? "[]" : `.${step}`)).join("");
  const message = missing ? "is required" : extra ? "is not allowed" : wordsOf(error);
  return { field: field.replace(/^\./, ""), message };
}

function wordsOf({ keyword, params, message = "is wrong" }: ErrorObject): string {
  return keyword === "enum" ? `must be one of: ${params.allowedValues.map(shown).join(", ")}` : message;
}

/** The steps of a JSON Pointer. */
function stepsOf(pointer: string): (string | number)[] {
  const steps = pointer.split("/").slice(1);
  return steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~")));
}
