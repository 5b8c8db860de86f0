import { z } from "zod";
import type { Progress } from "../../core/model/sweep.ts";
import type { Scope } from "../../core/model/token.ts";
import type { NotSwept } from "../../core/proof/not-swept.ts";
import type { Context } from "../context.ts";

/** What an operation is given besides its input. */
export interface Call<Item> {
  /** Hands the caller a piece of a long answer. Await it, so that a slow caller holds the work back. */
  emit(item: Item): void | Promise<void>;
  onProgress(done: number, total: number): void;
  signal?: AbortSignal;
  server?: Server;
}

/** What a daemon, or `sweepgate ui`, can do besides what its store can. */
export interface Server {
  progressOf(sweep: string): Progress | null;
  /** Adds entries to `parser.notSwept`, where the user's own config is at hand. Returns that file's name. */
  listAsNotSwept?(entries: NotSwept[]): string;
}

/**
 * What a command, a route or the review page asks of a store. Its input, items and result are plain JSON, so the very same
 * code runs in the command's own process or in a daemon's, and the command prints either answer alike.
 */
export interface Operation<Input, Result, Item = never> {
  name: string;
  /** What a token must allow. */
  scope: Scope;
  input: z.ZodType<Input> & Pick<z.ZodObject, "shape">;
  /** It may name what was pushed to the config a moment ago. */
  needsNewestConfig?: boolean;
  /** Throws for an input that only a command on the store's own machine may give. */
  checkRemote?(input: Input): void;
  /** The builds of the caller's choice whose code it runs. */
  buildsRun?(input: Input): string[];
  run(context: Context, input: Input, call: Call<Item>): Result | Promise<Result>;
}

export type AnyOperation = Operation<unknown, unknown, unknown>;

/** It only infers the types. */
export function operation<Input, Result, Item = never>(definition: Operation<Input, Result, Item>) {
  return definition;
}

// A URL gives these as text.
export const whole = z.coerce.number().int().min(0);
export const flag = z.union([z.boolean(), z.stringbool()]);
export const names = z.union([z.array(z.string()), z.string().transform((name) => [name])]);

export const reason = z.string().max(2000);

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
