import { z } from "zod";
import { mapping } from "../../config/check.ts";
import { choice, name, parsed, text } from "../../config/values.ts";
import { checkYaml, openYaml } from "../../config/yaml-file.ts";
import type { Readings } from "../rules/reading.ts";
import { amountsIn, periodIn } from "../rules/shown.ts";

const period = parsed((written) => periodIn(written)?.text, "Write a range, as in 2026-06-02 ~ 2026-06-10");

const price = text.refine((written) => amountsIn(written).length > 0, "needs a figure, as in 18,900원.");

const item = z.preprocess(
  (value) => (typeof value === "string" ? { title: value } : value),
  mapping({ title: text, soldOut: z.boolean().optional(), period: period.optional(), price: price.optional() }),
);

const page = mapping({ source: name, page: z.number().int().min(1).default(1), items: z.array(item) });

export const readingsSchema = mapping({
  // A reading of unknown origin must not come to decide a sweep.
  by: choice(["model", "person"]).default("model"),
  pages: z
    .array(page)
    .refine((pages) => new Set(pages.map(({ source, page }) => `${source} ${page}`)).size === pages.length, {
      error: "has two readings of one page. Number a source's pages with `page`.",
    }),
});

/** Reads a YAML or JSON file of readings. */
export function readReadings(path: string): Readings {
  const yaml = openYaml(path);
  return { file: yaml.name, ...checkYaml(yaml, readingsSchema) };
}
