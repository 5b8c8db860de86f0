import { z } from "zod";
import { mapping } from "../../config/check.ts";
import type { Config } from "../../config/config.ts";
import { choice, listOf, name, parsed, schedule, text, timeLimit } from "../../config/values.ts";
import { isHttpUrl } from "../../core/text/pattern.ts";

const isOff = (value: unknown) => /^(false|no|off)$/i.test(String(value));

/** A field's name, or `false` to leave the thing unchecked. */
const field = text.transform((written) => (isOff(written) ? (false as const) : written));

const soldOut = z
  .preprocess(
    (value) => (typeof value === "object" ? value : { field: String(value) }),
    mapping({ field, is: z.preprocess((value) => [value].flat(), z.array(z.json())).optional() }),
  )
  .transform(({ field, is }) => field !== false && { field, is });

const model = mapping({
  url: parsed(
    (url) => (isHttpUrl(url) ? url.replace(/(\/chat\/completions)?\/*$/, "") : undefined),
    "Give the API's base URL, such as https://api.openai.com/v1",
  ),
  name: text,
  maxCalls: z.number().int().min(1).default(50),
  timeout: timeLimit.prefault("2m"),
});

export const firstReaders = ["layout", "model", "file"] as const;
export const secondReaders = ["ocr", "layout", "model", "file"] as const;

/** The `audit` section of the config. */
const auditSchema = mapping({
  schedule: schedule.optional(),
  skip: listOf(name).default([]),
  ignore: listOf(text).default([]),
  fields: mapping({
    title: text.optional(),
    soldOut: soldOut.optional(),
    start: field.optional(),
    end: field.optional(),
    price: field.optional(),
  }).prefault({}),
  soldOutWords: listOf(text).default([]),
  reader: choice(firstReaders).default("layout"),
  second: choice(secondReaders).default("ocr"),
  sample: z.number().int().min(1).default(4),
  maxPages: z.number().int().min(1).optional(),
  languages: listOf(text).default(["kor", "eng"]),
  model: model.optional(),
  readings: text.optional(),
});

export type AuditSettings = z.output<typeof auditSchema>;

export const auditSections = { audit: auditSchema.prefault({}) };

/** A config can hold the section only if it was loaded with `auditSections`. */
export function auditSettings({ side }: Config): AuditSettings {
  return (side.audit as AuditSettings | undefined) ?? auditSchema.parse({});
}
