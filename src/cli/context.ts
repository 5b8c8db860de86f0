import type { Command } from "commander";
import { findConfig } from "../config/config.ts";
import { type Context, openContext } from "../jobs/context.ts";

export function configFileOf(command: Command): string {
  return findConfig(command.optsWithGlobals<{ config?: string }>().config, process.env);
}

/** Runs a command's work with its config loaded and its store open. */
export async function withContext<T>(command: Command, work: (context: Context) => T | Promise<T>): Promise<T> {
  const context = await openContext(configFileOf(command), process.env);
  try {
    return await work(context);
  } finally {
    context.store.db.close();
  }
}
