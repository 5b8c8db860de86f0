import { dirname } from "node:path";
import type { BuildContext } from "../../builds/context.ts";
import { defaultCandidate, resolveBuild } from "../../builds/resolve.ts";
import { type Config, loadConfig } from "../../config/config.ts";
import type { SideSections } from "../../config/schema.ts";
import type { BuildRef } from "../../core/model/build.ts";
import type { Environment } from "../../core/model/environment.ts";
import { UserError } from "../../core/model/errors.ts";
import { buildContext, buildFiles, resolveSpec } from "../../jobs/parsing/builds.ts";
import { openStore } from "../../store/store.ts";
import { defaultProbeRules, describesParser, type ProbeRules } from "../config.ts";

/** The project that is probed. Without a config it is the current folder. */
export interface ProbeSubject {
  config?: Config;
  builds: BuildContext;
  rules: ProbeRules;
}

export interface ProbeOptions {
  signal: AbortSignal;
  onProgress: (label: string, done: number, total: number) => void;
}

export async function openSubject(
  configFile: string | undefined,
  environment: Environment,
  sideSections: SideSections,
): Promise<ProbeSubject> {
  const folder = configFile ? dirname(configFile) : process.cwd();
  const rules = defaultProbeRules(folder, configFile);
  if (configFile && describesParser(configFile)) {
    const config = await loadConfig(configFile, environment, sideSections);
    return { config, builds: buildContext({ config, environment }), rules };
  }
  const parser = {
    repo: folder,
    key: [],
    notSwept: [],
    isolated: false,
    timeoutMs: 10_000,
    memoryMb: 512,
    hiddenVariables: [],
    configFolder: folder,
  };
  return { builds: { parser, store: folder, environment, variables: {} }, rules };
}

/** Pins a build spec to content. Without one, the working tree. */
export async function pinBuild({ config, builds }: ProbeSubject, spec?: string): Promise<BuildRef> {
  if (spec !== "promoted") return resolveBuild(spec ?? defaultCandidate(builds), builds);
  if (!config) throw new UserError("Only a project with a sweepgate.yaml has a promoted build. Name a revision.");
  const context = { config, store: openStore(config.store), environment: builds.environment };
  try {
    // This brings its files back from the store, if the cache has lost them.
    return (await buildFiles(context, await resolveSpec(context, spec))).ref;
  } finally {
    context.store.db.close();
  }
}
