import type { CompareRules } from "../core/model/change.ts";
import type { NotSwept } from "../core/proof/not-swept.ts";
import { check } from "./check.ts";
import type { Config } from "./config.ts";
import type { ConfigPlace } from "./read-values.ts";
import { readValues } from "./read-values.ts";
import { configSchema, notSwept } from "./schema.ts";
import { toSource } from "./sources.ts";
import { listOf, text } from "./values.ts";
import type { YamlFile } from "./yaml-file.ts";
import { checkYaml, yamlValue } from "./yaml-file.ts";

/** What a commit's config says about which pages there are, and how their records are compared. */
export type SetUp = Pick<Config, "folder" | "timezone" | "capture" | "compare" | "sources" | "variables">;

/** Reads only those sections. The others are about the machine that sweeps, and may name variables that it lacks. */
export async function readSetUp(yaml: YamlFile, place: ConfigPlace): Promise<SetUp> {
  const { timezone, capture, compare, sources } = yamlValue(yaml) as Record<string, unknown>;
  const { zone, value, variables, faults } = await readValues({ timezone, capture, compare, sources }, place);
  const schema = configSchema(zone, {}).pick({ timezone: true, capture: true, compare: true, sources: true });
  const defaults = { ...checkYaml(yaml, schema, value, faults), folder: place.folder };
  return { ...defaults, sources: defaults.sources.map((source) => toSource(source, defaults)), variables };
}

/** Of a baseline's config, which nobody can mend, what can still be read: its `compare` rules, `notSwept` and its adapter. */
export function readLeniently(yaml: YamlFile): { compare?: CompareRules; adapter?: string; notSwept?: NotSwept[] } {
  const { compare, parser } = yamlValue(yaml) as Record<string, unknown>;
  const { adapter, notSwept: listed } = Object(parser);
  return {
    compare: check(configSchema("UTC", {}).shape.compare, compare ?? undefined).value,
    notSwept: check(notSwept, listed ?? undefined).value,
    adapter: typeof adapter === "string" ? adapter : undefined,
  };
}

/** A commit's `parser.key`. Empty where it has none that can be read. */
export function readKey(yaml: YamlFile): string[] {
  const { parser } = yamlValue(yaml) as Record<string, unknown>;
  return check(listOf(text), Object(parser).key ?? []).value ?? [];
}
