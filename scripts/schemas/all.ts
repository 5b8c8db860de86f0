import { z } from "zod";
import { readingsSchema } from "../../src/audit/config/readings.ts";
import { sideSections } from "../../src/cli/side-sections.ts";
import { mapping } from "../../src/config/check.ts";
import { goldenSchema } from "../../src/config/golden-file.ts";
import { intentsSchema } from "../../src/config/intents.ts";
import { configSchema } from "../../src/config/schema.ts";
import { probeSections } from "../../src/probe/config.ts";
import { descriptions } from "./descriptions.ts";
import { jsonSchemaOf } from "./json-schema.ts";

type Schema = ReturnType<typeof jsonSchemaOf>;

const config = configSchema("UTC", sideSections);

const files = {
  // `loadConfig` replaces a module's path by its list before it checks.
  config: config.extend({ sources: z.union([config.shape.sources.unwrap(), z.string()]).optional() }),
  intents: intentsSchema("UTC"),
  golden: goldenSchema(".", "UTC"),
  probes: mapping(probeSections),
  readings: readingsSchema,
};

/** The text of each file in schemas/, by its name. */
export function allSchemas(): Record<string, string> {
  const texts = Object.entries(files).map(([name, zodSchema]) => {
    const schema = jsonSchemaOf(zodSchema);
    for (const [path, text] of Object.entries(descriptions[name] ?? {})) describe(schema, path, text);
    return [`${name}.json`, `${JSON.stringify({ title: `Sweepgate ${name}`, ...schema }, null, 2)}\n`];
  });
  return Object.fromEntries(texts);
}

function describe(schema: Schema, path: string, description: string): void {
  const found = path.split(".").reduce<Schema | undefined>(propertyOf, schema);
  if (!found) throw new Error(`descriptions.ts describes ${path}, which is no key.`);
  found.description = description;
}

function propertyOf(schema: Schema | undefined, name: string): Schema | undefined {
  if (!schema) return undefined;
  const inner = [...(schema.anyOf ?? []), schema.items as Schema | undefined];
  return (schema.properties?.[name] as Schema | undefined) ?? inner.map((one) => propertyOf(one, name)).find(Boolean);
}
