import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { ParserSettings } from "../core/model/build.ts";
import type { CompareRules } from "../core/model/change.ts";
import { union } from "../core/model/collections.ts";
import type { Environment, Variables } from "../core/model/environment.ts";
import { UserError } from "../core/model/errors.ts";
import { fieldOf, isObject, type Json } from "../core/model/json.ts";
import type { Source } from "../core/model/source.ts";
import type { ScheduledSweep } from "../core/model/sweep.ts";
import type { RepairSettings } from "../core/repair/repair.ts";
import type { WhatIfSettings } from "../core/what-if/what-if.ts";
import type { ConfigProblem, Path } from "./check.ts";
import { readValues } from "./read-values.ts";
import { configSchema, lacksAdapter, refuseSweptRef, type SideSections } from "./schema.ts";
import { selectorsCutByComments } from "./selectors.ts";
import { type SourceDefaults, toSource } from "./sources.ts";
import { checkYaml, openYaml, yamlValue } from "./yaml-file.ts";

/** `sweepgate.yaml`, checked, with its defaults filled in and its paths absolute. */
export interface Config extends Pick<SourceDefaults, "expect" | "ignoreDrift"> {
  /** Tells this deployment's alerts and pages from another's. */
  name?: string;
  file: string;
  folder: string;
  /** Set when it was read from this commit of a repository. `folder` is then a copy, in which nothing is to be written. */
  commit?: string;
  timezone: string;
  store: string;
  parser: ParserSettings;
  compare: CompareRules;
  whatIf: WhatIfSettings;
  /** The defaults for all sources, as written. */
  capture: SourceDefaults["capture"];
  keep?: { daily: number; monthly: number };
  sources: Source[];
  sourcesModule?: string;
  sweeps: ScheduledSweep[];
  /** `ref` is a full name, such as refs/heads/production. `webhook` may still hold `${NAME}`. */
  release: { ref?: string; webhook?: string };
  repair?: RepairSettings;
  server: { host: string; port: number; publicUrl?: string };
  /** `declared` is false when the config does not name the file, which then need not exist. */
  golden: { file: string; declared: boolean; schedule?: string };
  /** The sections of the side products, checked. Only their owners know what is in them. */
  side: Record<string, unknown>;
  variables: Variables;
}

export function findConfig(flag: string | undefined, environment: Environment): string {
  const named = flag ?? environment.SWEEPGATE_CONFIG;
  const path = resolve(named || "sweepgate.yaml");
  if (existsSync(path)) return path;
  throw new UserError(
    named
      ? `There is no config at ${path}. Check ${flag ? "--config" : "SWEEPGATE_CONFIG"}.`
      : "There is no sweepgate.yaml in this folder. Write one with `sweepgate init`, or name one with --config. " +
          "Beside a daemon that follows a repository, name its store with --store.",
  );
}

export async function loadConfig(
  file: string,
  environment: Environment,
  sideSections: SideSections = {},
  { yaml = openYaml(file), isServer = false } = {},
): Promise<Config> {
  const folder = dirname(file);
  const passed: string[] = [Object(Object(yamlValue(yaml)).parser).env ?? []].flat();
  const { zone, sourcesModule, value, variables, hidden, faults } = await readValues(yamlValue(yaml), {
    locate: (path) => resolve(folder, path),
    folder,
    environment,
    namedVariables: isServer ? passed : undefined,
  });
  const schema = configSchema(zone, sideSections).superRefine(refuseSweptRef);
  const known = [
    ...faults,
    ...lacksAdapter(value),
    ...selectorsCutByComments(yaml.document),
    ...(await faultsInExpect(value as Json)),
  ];
  const written = checkYaml(yaml, schema, value, known);
  const { repo, adapter, timeout, memory, env, ...parser } = written.parser;
  const hiddenVariables = hidden.filter((name) => !env.includes(name));
  const named = union(env, Object.keys(variables)).filter((name) => !hiddenVariables.includes(name));
  const passedValues = env.flatMap((name) => (environment[name] === undefined ? [] : [[name, environment[name]]]));
  return {
    ...written,
    file,
    folder,
    sourcesModule,
    store: resolve(folder, written.store),
    parser: {
      ...parser,
      repo: isGitUrl(repo) ? repo : resolve(folder, repo),
      adapter: adapter && resolve(folder, adapter),
      timeoutMs: timeout,
      memoryMb: Math.round(memory / 1024 / 1024),
      hiddenVariables,
      ...(isServer && { namedVariables: named.sort() }),
      configFolder: folder,
    },
    sources: written.sources.map((source) => toSource(source, { ...written, folder })),
    golden: {
      file: resolve(folder, written.golden.file ?? "golden/golden.yaml"),
      declared: written.golden.file !== undefined,
      schedule: written.golden.schedule,
    },
    side: Object.fromEntries(Object.entries(written).filter(([key]) => key in sideSections)),
    variables: { ...Object.fromEntries(passedValues), ...variables },
  };
}

/** The source with this id. One that was only imported, and is not in the config, has the defaults. */
export function sourceOf(config: Config, id: string): Source {
  const bare = { id, params: {}, files: [], responses: [], record: false, allowEmpty: false };
  return config.sources.find((source) => source.id === id) ?? toSource(bare, config);
}

/** The library for JSON Schema takes a while to load, so a config without `expect` does not load it. */
async function faultsInExpect(config: Json): Promise<ConfigProblem[]> {
  const sources = [fieldOf(config, "sources") ?? []].flat();
  const owners: [Path, Json][] = [
    [[], config],
    ...sources.map((source, index): [Path, Json] => [["sources", index], source]),
  ];
  const faults: ConfigProblem[] = [];
  for (const [path, owner] of owners) {
    const schema = fieldOf(owner, "expect");
    if (isObject(schema)) faults.push(...(await import("./expect.ts")).expectFaults(schema, [...path, "expect"]));
  }
  return faults;
}

export function isGitUrl(repo: string): boolean {
  return /^([a-z][a-z+]+:\/\/|[\w.-]+@[\w.-]+:)/i.test(repo);
}
