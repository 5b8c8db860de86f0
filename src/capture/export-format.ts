import { z } from "zod";

/**
 * An export is a plain WARC 1.1. What WARC has no field for is JSON in each record's `Sweepgate-Facts` field.
 * A snapshot's screenshot and recorded responses come just before it, and the list of captures comes last.
 */
export const factsField = "Sweepgate-Facts";

const blob = z.string();
const answer = { blob, url: z.string(), status: z.int(), headers: z.record(z.string(), z.string()) };
export const factsSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("export"), format: z.literal(1), blob }),
  z.object({ kind: z.literal("screenshot"), blob }),
  z.object({ kind: z.literal("response"), ...answer, method: z.string(), requestBody: z.string().nullable() }),
  z.object({
    kind: z.literal("snapshot"),
    ...answer,
    id: z.string(),
    source: z.string(),
    capturedAt: z.int(),
    encoding: z.string().nullable(),
    quarantined: z.string().nullable(),
  }),
  z.object({ kind: z.literal("captures"), blob }),
]);
export const capturesSchema = z.array(
  z.object({
    source: z.string(),
    at: z.int(),
    error: z.string().nullable(),
    reachedMaxPages: z.boolean(),
    imported: z.boolean(),
    snapshots: z.array(z.string()),
  }),
);
export type Facts = z.infer<typeof factsSchema>;
