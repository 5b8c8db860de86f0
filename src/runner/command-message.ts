import { z } from "zod";
import type { DescribedNode } from "../core/model/description.ts";
import { messageOf } from "../core/model/errors.ts";
import { isDeeperThan, type Json } from "../core/model/json.ts";
import type { HiddenTypes } from "../core/model/outcome.ts";
import { type FromChild, limits } from "./protocol.ts";

const position = z.tuple([z.number().int().min(1), z.number().int().min(0)]);
const point = z.object({ kind: z.enum(["statement", "function", "arm", "entry"]), start: position, end: position });
const hits = z.record(z.string(), z.array(z.number().int().min(0)));
const use = z.tuple([z.string().nullable(), z.string()]);

const json = z.custom<Json>((value) => !isDeeperThan(limits.depth, value), {
  error: `is nested deeper than the limit of ${limits.depth} levels`,
});

const hiddenTypes: z.ZodType<HiddenTypes> = z.lazy(() =>
  z.union([z.string(), z.null(), z.record(z.string(), hiddenTypes)]),
);

const node: z.ZodType<DescribedNode> = z.object({
  type: z.string(),
  label: z.string().optional(),
  title: z.string().optional(),
  at: position,
  parts: z.lazy(() => z.record(z.string(), z.array(node))).optional(),
  function: z.object({ name: z.string().nullable(), start: position, end: position }).optional(),
  log: z.enum(["safe", "mayThrow"]).optional(),
  scope: z.tuple([position, position]).optional(),
  ofFile: z.boolean().optional(),
  undefinedName: z.string().optional(),
});

const facts = z.object({
  observed: z
    .object({
      imports: z.array(use),
      reads: z.array(use),
      files: z.array(z.string()),
      variables: z.array(z.string()),
      names: z.array(z.string()),
      globals: z.array(z.string()),
      incomplete: z.string(),
      points: z.record(z.string(), z.array(point)),
      atImport: hits,
    })
    .partial()
    .optional(),
  clockReads: z.record(z.string(), z.number()).optional(),
  knowsTime: z.boolean().optional(),
  tookPage: z.boolean().optional(),
  staged: z.object({ now: z.number(), timezone: z.string() }).optional(),
  blocked: z.array(z.string()).optional(),
  hits: hits.optional(),
  request: json.optional(),
});

const message = z.discriminatedUnion("type", [
  facts.extend({
    type: z.literal("ready"),
    pinned: z.array(z.string()).optional(),
    measures: z.array(z.string()).optional(),
    resets: z.boolean().optional(),
    reportsReads: z.boolean().optional(),
  }),
  facts.extend({
    type: z.literal("records"),
    records: z.array(json),
    lone: z.boolean().optional(),
    types: z.array(hiddenTypes).optional(),
  }),
  facts.extend({ type: z.literal("unsupported") }),
  facts.extend({
    type: z.literal("error"),
    message: z.string(),
    invalid: z.boolean().optional(),
    frames: z.array(z.tuple([z.string(), z.number()])).optional(),
  }),
  z.object({ type: z.literal("tree"), statements: z.array(node) }),
  z.object({
    type: z.literal("request"),
    id: z.number(),
    method: z.string(),
    url: z.string(),
    headers: z.record(z.string(), z.string()).default({}),
    body: z.string().nullable().default(null),
    optional: z.boolean().optional(),
    record: z.boolean().optional(),
  }),
]);

/** Reads a line from a `parser.command`. Throws a message for its author if the line is none of the protocol's. */
export function readCommandMessage(text: string): FromChild {
  const checked = message.safeParse(parseKeepingDigits(text));
  if (checked.success) return checked.data;
  const [issue] = checked.error.issues;
  throw new Error(`The command's reply is wrong at ${issue?.path.join(".") || "its top"}: ${issue?.message}.`);
}

const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** JSON.parse would round an integer above 2^53, and so hide a change in its last digits. */
function parseKeepingDigits(text: string): unknown {
  const tag = (token: string) =>
    /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `{"$type":"BigInt","value":"${token}"}` : token;
  try {
    return JSON.parse(/\d{16}/.test(text) ? text.replace(stringOrNumber, tag) : text);
  } catch (error) {
    throw new Error(`The command's reply is not JSON: ${messageOf(error)}`);
  }
}
