import { z } from "zod";
import type { Report } from "../model/report.ts";
import { progressSteps, sweepStates } from "../model/sweep.ts";

// The answers that the OpenAPI document spells out. Times are ISO 8601.

const build = z.object({ spec: z.string(), id: z.string(), commit: z.string().optional() }).nullable();
const progress = z.object({ step: z.enum(progressSteps), done: z.number(), total: z.number() }).nullable();

export const sweepLine = z.object({
  id: z.string(),
  state: z.enum(sweepStates),
  name: z.string().nullable(),
  trigger: z.string(),
  by: z.string().nullable().describe("The token that asked for it"),
  createdAt: z.string(),
  finishedAt: z.string().nullable(),
  asked: z.object({ baseline: z.string().optional(), candidate: z.string().optional() }).describe("The builds' specs"),
  baseline: build,
  candidate: build,
  verdict: z.enum(["pass", "fail", "inconclusive"]).nullable(),
  headline: z.string().nullable(),
  error: z.string().nullable(),
  promoted: z.boolean(),
  override: z.string().nullable().describe("The reason, if it was promoted by override"),
  undone: z.boolean().describe("It went out, and a later release took that back"),
  progress,
});

export const sweepView = sweepLine.extend({
  report: z.unknown().optional().describe("As in report.json"),
  seen: z.string().optional().describe("Names this state of the sweep, for an accept or a promotion"),
  lastStep: z.string().optional().describe("If it was judged in steps, the sweep that has the last word"),
});

export type SweepView = Omit<z.output<typeof sweepView>, "report"> & { report?: Report };

export const daemonStatus = z.object({
  engine: z.string(),
  promoted: z.object({ spec: z.string(), id: z.string(), sweep: z.string().nullable(), at: z.string() }).nullable(),
  schedules: z.array(
    z.object({ name: z.string(), expression: z.string(), nextAt: z.string(), lastSuccessAt: z.string().nullable() }),
  ),
  jobs: z.array(
    z.object({
      id: z.number(),
      name: z.string(),
      sweep: z.string().nullable(),
      running: z.boolean(),
      attempts: z.number(),
      progress,
    }),
  ),
  overdue: z.array(z.object({ subject: z.string(), why: z.string() })).describe("Work that is stuck"),
  redis: z.enum(["up", "down", "unused"]),
  batches: z.number().describe("How many wait for a worker, or are with one"),
  workers: z.array(
    z.object({ name: z.string(), processes: z.number(), batchesDone: z.number(), problem: z.string().nullable() }),
  ),
  alerts: z.object({
    webhook: z.enum(["set", "unset", "gone"]),
    undelivered: z.number(),
    refused: z.number(),
    error: z.string().nullable(),
  }),
});

export type DaemonStatus = z.output<typeof daemonStatus>;
