import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { mapping } from "../config/check.ts";
import { choice, listOf, name, parsed, text, uniqueBy } from "../config/values.ts";
import { checkYaml, displayName, openYaml, yamlValue } from "../config/yaml-file.ts";
import { UserError } from "../core/model/errors.ts";
import { pageText } from "../core/text/page-text.ts";
import { forbiddable, type Guard } from "./rules/guards.ts";
import type { FaultSpec } from "./rules/mutants.ts";

export const probesFileName = "sweepgate.probes.yaml";

export interface ProbeRules {
  guards: Guard[];
  faults: FaultSpec[];
}

const codeName = parsed((input) => {
  const bare = input.replace(/\(\)$/, "").replaceAll("?.", ".");
  return /^[#$\p{ID_Continue}]+(\.[#$\p{ID_Continue}]+)*$/u.test(bare) ? bare : undefined;
}, "Give one name as the code spells it, such as isRunning or state.crisis");

const keysOfKind = { symbol: ["onlyIn"], call: ["in", "before"], forbid: ["onlyIn"] } as const;

const guard = mapping({
  files: listOf(text, 1),
  symbol: codeName.optional(),
  onlyIn: listOf(z.union([z.literal("(top level)"), codeName]), 1).optional(),
  call: codeName.optional(),
  in: listOf(codeName, 1).optional(),
  before: codeName.optional(),
  forbid: choice(forbiddable).optional(),
  reason: text.optional(),
}).superRefine((written, context) => {
  const fault = (message: string, ...path: string[]) => context.addIssue({ code: "custom", message, path });
  const [kind, other] = (["symbol", "call", "forbid"] as const).filter((key) => written[key] !== undefined);
  if (!kind || other) return fault("needs exactly one of symbol, call and forbid.");
  for (const key of ["onlyIn", "in", "before"] as const) {
    if (written[key] && !keysOfKind[kind].some((own) => own === key)) fault(`does not go with ${kind}.`, key);
  }
  if (kind === "symbol" && !written.onlyIn) fault("needs onlyIn: the functions that may use the symbol.");
  if (kind === "call" && !written.in && !written.before) fault("needs in, before or both.");
});

const fault = mapping({
  id: name,
  file: text.optional(),
  find: z.string().min(1).optional(),
  replace: z.string().default(""),
  patch: z.string().min(1).optional(),
}).refine(
  ({ file, find, patch }) => (patch === undefined ? file && find : !file && !find),
  "needs either file, find and replace, or patch.",
);

/** The sections that sweepgate.yaml and the probes file both may have. */
export const probeSections = { guards: z.array(guard).default([]), faults: uniqueBy("id", fault).default([]) };

/** The rules in the config, if there is one, and in the probes file of `folder`. */
export function defaultProbeRules(folder: string, configFile: string | undefined): ProbeRules {
  const ownFile = join(folder, probesFileName);
  const all = [
    ...(configFile ? [rulesIn(configFile, z.object(probeSections))] : []),
    ...(existsSync(ownFile) && ownFile !== configFile ? [readProbeRules(ownFile)] : []),
  ];
  return { guards: all.flatMap(({ guards }) => guards), faults: all.flatMap(({ faults }) => faults) };
}

/** A probes file, or a patch, which is one fault. */
export function readProbeRules(file: string): ProbeRules {
  if (!/\.(patch|diff)$/i.test(file)) return rulesIn(file, mapping(probeSections));
  return { guards: [], faults: [{ id: basename(file).replace(/\.\w+$/, ""), patch: readPatch(file) }] };
}

/** Whether a config says anything about a parser. One that does not may still hold guards and faults. */
export function describesParser(configFile: string): boolean {
  return Object.keys(Object(yamlValue(openYaml(configFile)))).some((key) => !(key in probeSections));
}

function rulesIn(file: string, schema: z.ZodType<z.infer<z.ZodObject<typeof probeSections>>>): ProbeRules {
  const { guards, faults } = checkYaml(openYaml(file), schema);
  return {
    guards,
    faults: faults.map(({ id, file: target = "", find = "", replace, patch }) => {
      if (patch === undefined) return { id, file: target, find, replace };
      return { id, patch: patch.includes("\n") ? patch : readPatch(resolve(dirname(file), patch)) };
    }),
  };
}

function readPatch(file: string): string {
  if (statSync(file, { throwIfNoEntry: false })?.isFile()) return pageText(readFileSync(file), {}, "utf-8");
  throw new UserError(`There is no patch at ${displayName(file)}. Correct the path and rerun.`);
}
