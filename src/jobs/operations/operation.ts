import type { z } from "zod";
import type { Scope } from "../../core/model/token.ts";
import type { Context } from "../context.ts";

/** What an operation is given besides its input. */
export interface Call<Item> {
  /** Hands the caller a piece of a long answer. Await it, so that a slow caller holds the work back. */
  emit(item: Item): void | Promise<void>;
  onProgress(done: number, total: number): void;
  signal?: AbortSignal;
}

/**
 * What a command asks of a store. Its input, items and result are plain JSON, so the very same code runs in the command's
 * own process or in a daemon's, and the command prints either answer alike.
 */
export interface Operation<Input, Result, Item = never> {
  name: string;
  /** What a token must allow. */
  scope: Scope;
  input: z.ZodType<Input>;
  /** Throws for an input that only a command on the store's own machine may give. */
  checkRemote?(input: Input): void;
  /** The builds of the caller's choice whose code it runs. */
  buildsRun?(input: Input): string[];
  run(context: Context, input: Input, call: Call<Item>): Result | Promise<Result>;
}

/** It only infers the types. */
export function operation<Input, Result, Item = never>(definition: Operation<Input, Result, Item>) {
  return definition;
}

/** A line of a daemon's answer. One that ends with neither a result nor an error was cut off. */
export type AnswerLine =
  | { item: unknown }
  | { progress: [done: number, total: number] }
  | { result: unknown }
  | { error: string; code: string };

/** How a caller follows an operation. */
export interface Following<Item> {
  onItem?: (item: Item) => void | Promise<void>;
  onProgress?: (done: number, total: number) => void;
  signal?: AbortSignal;
}

/** Runs an operation, wherever the store is. */
export type Perform = <Input, Result, Item>(
  operation: Operation<Input, Result, Item>,
  input: Input,
  following?: Following<Item>,
) => Promise<Result>;
