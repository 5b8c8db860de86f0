import { z } from "zod";
import { messageOf } from "../core/model/errors.ts";
import type { Json } from "../core/model/json.ts";
import { type FromChild, limits } from "./protocol.ts";

const facts = z.object({
  observed: z
    .object({
      imports: z.array(z.tuple([z.string().nullable(), z.string()])),
      files: z.array(z.string()),
      variables: z.array(z.string()),
    })
    .partial()
    .optional(),
  clockReads: z.record(z.string(), z.number()).optional(),
  staged: z.object({ now: z.number(), timezone: z.string() }).optional(),
  blocked: z.array(z.string()).optional(),
});

const record = z.custom<Json>((value) => !isDeeperThan(limits.depth, value), {
  error: `is nested deeper than the limit of ${limits.depth} levels`,
});

const message = z.discriminatedUnion("type", [
  facts.extend({ type: z.literal("ready"), pinned: z.array(z.string()).optional() }),
  facts.extend({ type: z.literal("records"), records: z.array(record), lone: z.boolean().optional() }),
  facts.extend({ type: z.literal("unsupported") }),
  facts.extend({
    type: z.literal("error"),
    message: z.string(),
    invalid: z.boolean().optional(),
    frames: z.array(z.tuple([z.string(), z.number()])).optional(),
  }),
  z.object({
    type: z.literal("request"),
    id: z.number(),
    method: z.string(),
    url: z.string(),
    headers: z.record(z.string(), z.string()).default({}),
    body: z.string().nullable().default(null),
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

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}
