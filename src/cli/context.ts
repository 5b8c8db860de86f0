import { resolve } from "node:path";
import type { Command } from "commander";
import { type Config, findConfig, isGitUrl, loadConfig } from "../config/config.ts";
import { type Context, contextWith } from "../jobs/context.ts";
import type { RepositoryConfig } from "../jobs/repository-config.ts";
import { sideSections } from "./side-sections.ts";

/** `daemon` has the last two. Other commands on a server take them from the environment. */
interface Flags {
  config?: string;
  repo?: string;
  store?: string;
}

/** The config that the flag or the environment names. */
export function namedConfig(command: Command): string | undefined {
  return command.optsWithGlobals<Flags>().config ?? (process.env.SWEEPGATE_CONFIG || undefined);
}

export function configFileOf(command: Command): string {
  return findConfig(command.optsWithGlobals<Flags>().config, process.env);
}

export function readConfig(file: string): Promise<Config> {
  return loadConfig(file, process.env, sideSections);
}

/** Set on a server whose config is in a repository. */
export async function repositoryOf(command: Command): Promise<RepositoryConfig | undefined> {
  const repo = command.optsWithGlobals<Flags>().repo ?? process.env.SWEEPGATE_REPO?.trim();
  if (!repo) return undefined;
  const { RepositoryConfig } = await import("../jobs/repository-config.ts");
  const place = {
    // Not `resolve`, which would tidy away the `//` before a subfolder.
    repo: isGitUrl(repo) || repo.startsWith("/") ? repo : `${process.cwd()}/${repo}`,
    file: namedConfig(command) ?? "sweepgate.yaml",
    store: namedStore(command) ?? resolve("snapshots"),
  };
  return new RepositoryConfig(place, process.env, sideSections);
}

function namedStore(command: Command): string | undefined {
  const named = command.optsWithGlobals<Flags>().store ?? process.env.SWEEPGATE_STORE?.trim();
  return named ? resolve(named) : undefined;
}

export async function configOf(command: Command): Promise<Config> {
  const repository = await repositoryOf(command);
  if (repository) return repository.loadUsable();
  const config = await readConfig(configFileOf(command));
  return { ...config, store: namedStore(command) ?? config.store };
}

export async function contextOf(command: Command): Promise<Context> {
  return contextWith(await configOf(command), process.env);
}

/** Runs a command's work with its config loaded and its store open. */
export async function withContext<T>(command: Command, work: (context: Context) => T | Promise<T>): Promise<T> {
  const context = await contextOf(command);
  try {
    return await work(context);
  } finally {
    context.store.db.close();
  }
}
