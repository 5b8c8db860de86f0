import type { Command } from "commander";
import { type Config, findConfig, loadConfig } from "../config/config.ts";
import { type Context, openContext } from "../jobs/context.ts";
import { sideSections } from "./side-sections.ts";

/** The config that the flag or the environment names. */
export function namedConfig(command: Command): string | undefined {
  return command.optsWithGlobals<{ config?: string }>().config ?? (process.env.SWEEPGATE_CONFIG || undefined);
}

export function configFileOf(command: Command): string {
  return findConfig(command.optsWithGlobals<{ config?: string }>().config, process.env);
}

export function readConfig(file: string): Promise<Config> {
  return loadConfig(file, process.env, sideSections);
}

export function contextOf(command: Command): Promise<Context> {
  return openContext(configFileOf(command), process.env, sideSections);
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

/** Found without opening it. */
export async function storeFolderOf(command: Command): Promise<string> {
  return (await readConfig(configFileOf(command))).store;
}
