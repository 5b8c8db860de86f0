import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { type Config, findConfig, isGitUrl, loadConfig } from "../config/config.ts";
import { type Context, contextWith } from "../jobs/context.ts";
import type { RepositoryConfig } from "../jobs/repository-config.ts";
import { readFollowedConfig } from "../store/daemon-files.ts";
import { remark } from "./output.ts";
import { sideSections } from "./side-sections.ts";

/** Only `daemon` has `repo`. Other commands on a server take it from the environment, or from the store. */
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

export function readConfig(file: string, { isServer = false } = {}): Promise<Config> {
  return loadConfig(file, process.env, sideSections, { isServer });
}

/** Set where the flags or the environment name the repository that holds the config. */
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

/** Where there is no config: the repository that a daemon follows, on the named store or from this folder. */
export async function followedRepository(command: Command): Promise<RepositoryConfig | undefined> {
  if (namedConfig(command) !== undefined || existsSync("sweepgate.yaml")) return undefined;
  const store = namedStore(command) ?? (await import("./server-store.ts")).storeOfThisFolder();
  const place = readFollowedConfig(store);
  if (!place) return undefined;
  const { RepositoryConfig } = await import("../jobs/repository-config.ts");
  return new RepositoryConfig({ ...place, store }, process.env, sideSections);
}

function namedStore(command: Command): string | undefined {
  const named = command.optsWithGlobals<Flags>().store ?? process.env.SWEEPGATE_STORE?.trim();
  return named ? resolve(named) : undefined;
}

export async function configOf(command: Command): Promise<Config> {
  const repository = await repositoryOf(command);
  if (repository) return repository.loadUsable();
  const isServer = command.name() === "daemon";
  const followed = isServer ? undefined : await followedRepository(command);
  if (followed) return followed.loadInForce();
  const config = await readConfig(configFileOf(command), { isServer });
  return { ...config, store: namedStore(command) ?? config.store };
}

export async function contextOf(command: Command): Promise<Context> {
  const context = await contextWith(await configOf(command), process.env);
  const { beforeUpgrade } = context.store;
  if (beforeUpgrade) remark(`The store was upgraded. For 30 days, ${beforeUpgrade} holds it as it was.`);
  return context;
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
